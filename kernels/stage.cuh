/* Running a stage: the loads and expressions that csrc/cuda/source.c prints as a struct. A pass has
 * an `After`, which ends in the store, and with a skeleton a `Before`, which makes its input. Each
 * struct gives, for a run of P pixels that starts at (x, y):
 *
 *   Type, Value, channels        what it makes
 *   Raw<P>                       room for its loads
 *   hint<P>(x, y)                starts them towards the L2 cache
 *   fetch(raw, x, y)             issues them
 *   eval(raw, x, y, core, out)   fills out[P * channels]; `core` is the skeleton's result */
#pragma once

#include "load.cuh"
#include "skeletons.h"
#include "store.cuh"

template <int P, typename Stage, typename Core>
LC_INLINE void evaluate(const Stage &stage, int x, int y, Core core,
                        typename Stage::Value (&out)[P * Stage::channels])
{
    typename Stage::template Raw<P> raw;
    stage.fetch(raw, x, y);
    stage.eval(raw, x, y, core, out);
}

/* Runs the last stage on P pixels and stores them; target.x0 + x is a multiple of P. For `Lanes`
 * and `together`, see store_samples. */
template <int P, int Lanes = 1, typename Stage, typename Core>
LC_INLINE void finish(const Stage &after, const lc_target &target, int x, int y, Core core,
                      bool together = true)
{
    typedef typename Stage::Type Type;
    constexpr int pixel = Stage::channels * sizeof(Type);
    typename Stage::Value out[P * Stage::channels];
    evaluate<P>(after, x, y, core, out);
    int offset = ((Stage::clipped ? target.x0 : 0) + x) * pixel;
    store_samples<Type, Stage::clipped, Lanes>(target, offset, y, together, out);
}
