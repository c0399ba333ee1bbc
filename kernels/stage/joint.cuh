/* A fused chain of per-pixel operations and views that makes several images.
 *
 * Traffic  Each source's bytes once and each result's once. The even and odd rows of the grey of
 *          RGB u8 are 3 + 1 bytes a pixel, as the grey alone is.
 * Access   As the point kernel: a thread takes the same PIXELS adjacent pixels of every result.
 * Launch   Any.
 *
 * A pixel of `After` has the channels of all the results, in order, with an i32 sample as the bits
 * of a float. CHANNELS and TYPES have a decimal digit for each result, the first result's last. */
#include "stage/cover.cuh"

/* The sample type that has this number in lc_type. */
template <int Number>
using TypeNumbered = typename Choose<(Number < 2), typename Choose<Number == 0, u8, u16>::Type,
                                     typename Choose<Number == 2, i32, f32>::Type>::Type;

/* Stores the results that have a digit in `Channels`. The first of them starts at channel
 * `First`. */
template <int Channels, int Types, int First>
LC_INLINE void store_results(const lc_target *target, int x, int y, bool together,
                             const float (&all)[PIXELS * After::channels])
{
    typedef TypeNumbered<Types % 10> Type;
    constexpr int C = Channels % 10;
    typename Sample<Type>::Value own[PIXELS * C];
#pragma unroll
    for (int k = 0; k < PIXELS * C; k++)
        from_bits(to_bits(all[k / C * After::channels + First + k % C]), own[k]);
    auto store_the_rest = [&] {
        if constexpr (Channels >= 10)
            store_results<Channels / 10, Types / 10, First + C>(target + 1, x, y, together, all);
    };
    /* A result may be a row shorter than the pass. The whole warp still takes part in shuffles. */
    lc_target row = *target;
    row.end = y < row.height ? row.end : 0;
    row.begin = 0;
    constexpr int pixel = C * sizeof(Type), per_word = 4 / sizeof(Type);
    if constexpr (access_width(PIXELS * pixel) == 0) {
        store_singly<Type>(row, x * pixel, y, own);
        store_the_rest();
    } else {
        /* All the results are packed before any is stored, so that few registers have to wait. */
        unsigned word[PIXELS * pixel / 4];
#pragma unroll
        for (int k = 0; k < PIXELS * pixel / 4; k++)
            word[k] = Sample<Type>::pack(own + k * per_word);
        store_the_rest();
        store_run<32>(row, x * pixel, y, together, word);
    }
}

extern "C" __global__ void __launch_bounds__(1024, 1)
    lucida_joint(const After after, const lc_targets targets, const lc_work_size work)
{
    for_each_item(work, [&](int column, int y) {
        float all[PIXELS * After::channels];
        evaluate<PIXELS>(after, column * PIXELS, y, nullptr, all);
        store_results<CHANNELS, TYPES, 0>(targets.at, column * PIXELS, y,
                                          warp_is_contiguous(work, column), all);
    });
}
