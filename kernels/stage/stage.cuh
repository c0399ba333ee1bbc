/* Running a stage: the per-pixel loads and arithmetic that csrc/cuda/print.c prints as a struct.
 * Every pass has an `After`, whose values are stored. A pass with a skeleton also has a `Before`,
 * which makes the skeleton's input (and a `Before2` for a second skeleton). Each struct works on a
 * run of P adjacent pixels that starts at (x, y), and has:
 *
 *   Type, Value, channels     its samples' type in memory and in registers, and their number
 *   verbatim                  whether it passes one image on unchanged: see stage/packed.cuh
 *   Raw<P>                    the registers that its loads arrive in
 *   prefetch<P>(x, y)         starts bringing its sources into the L2 cache
 *   fetch(raw, x, y)          issues its loads
 *   eval(raw, x, y, skeleton_result, out)
 *                             fills out[P * channels]; `skeleton_result` is the same run from the
 *                             skeleton before the stage, or nullptr if there is none
 *
 * `After` also has `clipped`, which is true if other passes write the rest of the target's rows. */
#pragma once

#include "stage/load.cuh"
#include "stage/store.cuh"

template <int P, typename Stage, typename Result>
LC_INLINE void evaluate(const Stage &stage, int x, int y, Result skeleton_result,
                        typename Stage::Value (&out)[P * Stage::channels])
{
    typename Stage::template Raw<P> raw;
    stage.fetch(raw, x, y);
    stage.eval(raw, x, y, skeleton_result, out);
}

/* Runs the last stage on P pixels and stores them; target.x0 + x is a multiple of P. For `Lanes`
 * and `together`, see store_samples. */
template <int P, int Lanes = 1, typename Stage, typename Result>
LC_INLINE void evaluate_and_store(const Stage &after, const lc_target &target, int x, int y,
                                  Result skeleton_result, bool together = true)
{
    typedef typename Stage::Type Type;
    constexpr int pixel = Stage::channels * sizeof(Type);
    typename Stage::Value out[P * Stage::channels];
    evaluate<P>(after, x, y, skeleton_result, out);
    int offset = ((Stage::clipped ? target.x0 : 0) + x) * pixel;
    store_samples<Type, Stage::clipped, Lanes>(target, offset, y, together, out);
}
