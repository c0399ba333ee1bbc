/* Two filters of rank_strip.cuh in a row, such as an opening. The image between them stays in
 * registers. The second has a constant border, and its stage has no loads.
 *
 * Traffic  The input and the result once.
 * Launch   Any grid; blocks of 32 x 1. */
#include "rank/strip.cuh"

/* Runs the stage between the filters on the keys of the first one's results at (x, y), and applies
 * the second one's border. */
template <typename Stage, int In, int Out>
LC_INLINE void run_between(const Stage &between, const lc_border &border, int x, int y,
                           const unsigned (&in)[In], unsigned (&out)[Out])
{
    typedef typename Stage::Type Type;
    constexpr int words = packed_words<PIXELS, Stage>;
    bool at_edge = __builtin_expect(reaches_border<PIXELS>(border, x, y), false);
    unsigned word[words];
    if constexpr (Stage::verbatim) {
#pragma unroll
        for (int k = 0; k < In; k++)
            out[k] = in[k];
        if (!at_edge)
            return;
        pack_keys<Type, 2 * In>(in, 0, word);
    } else {
        constexpr int in_half = 2 / sizeof(Before::Type);
        float result[2 * In], value[2 * Out];
#pragma unroll
        for (int k = 0; k < 2 * In; k++) /* the last sample of each half of a key */
            result[k] = Sample<Before::Type>::unpack(in[k % In], (k / In + 1) * in_half - 1);
        evaluate<PIXELS>(between, x, y, result, value);
#pragma unroll
        for (int k = 0; k < words; k++)
            word[k] = Sample<Type>::pack(value + k * (4 / sizeof(Type)));
    }
    if (at_edge)
        paint_run<PIXELS, Stage>(border, x, y, word);
    unpack_run<Type>(word, out);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_rank_pair(const After after, const lc_target target, const lc_work_size work,
                     const Before before, const lc_step_args step, const lc_rank_window,
                     const Before2 between, const lc_step_args step_2)
{
    constexpr int RX = X_RADIUS + X_RADIUS_2, RY = Y_RADIUS + Y_RADIUS_2;
    WindowOver<Before, PIXELS, RANK, X_RADIUS, Y_RADIUS, FOOTPRINT> first = {};
    WindowOver<Before2, PIXELS, RANK_2, X_RADIUS_2, Y_RADIUS_2, FOOTPRINT_2> second = {};
    int shift_x = lc_shift_x(&step_2), shift_y = lc_shift_y(&step_2);
    auto both = [&, first, second](const TwoRows<Before> &rows, int x, int y, int done,
                                   TwoRows<Before2> &results) mutable {
        TwoRows<Before> made = {};
        first.push(rows, done >= 2 * Y_RADIUS, made);
        TwoRows<Before2> middle;
#pragma unroll
        for (int i = 0; i < 2; i++)
            run_between(between, step_2.border, x + shift_x, y + shift_y + Y_RADIUS_2 + i, made[i],
                        middle[i]);
        second.push(middle, done >= 2 * RY, results);
    };
    slide_down<Before2, RX, RY>(after, target, work, before, step, shift_x + lc_shift_x(&step),
                                shift_y + lc_shift_y(&step), both);
}
