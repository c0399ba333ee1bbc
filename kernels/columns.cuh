/* Any taps down the columns: half of a wide blur, or of a steep reduction.
 *
 * Work     A thread makes PIXELS x 8 results, so each row that it loads serves eight: for n taps,
 *          (n + 7) / 8 loads and n + 7 multiply-adds a sample. The loads come from the caches.
 * Launch   Any grid; blocks of up to THREADS. */
#include "border.cuh"
#include "combine.cuh"
#include "cover.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_columns(const After after, const lc_target target, const lc_cover cover,
                   const Before before, const lc_skeleton skeleton, const lc_source table)
{
    constexpr bool sums = COMBINE == LC_SUM || COMBINE == LC_DOUBLE_SUM;
    constexpr int C = Before::channels, N = PIXELS * C, M = LC_TAP_GROUP;
    typedef Combine<COMBINE, sums && FINITE> Taps;
    const lc_border &border = skeleton.border;

    for_each_piece(cover, [&](int column, int group) {
        int x = column * PIXELS;
        lc_reach reach = read_reach(table, group);
        Taps::Total total[M][N];
#pragma unroll
        for (int k = 0; k < M * N; k++)
            total[k / N][k % N] = Taps::start();

        Before::Raw<PIXELS> raw;
        int next = lc_fold(border.mode, reach.first, border.height);
        before.fetch(raw, x, next);
#pragma unroll 1
        for (int y = reach.first, at = reach.weights; y < reach.end; y++, at += M) {
            float weights[M];
            Before::Value row[N];
            read_weights(table, at, weights);
            before.eval(raw, x, next, nullptr, row);
            if (border.mode == LC_CONSTANT && next != y)
                paint_outside<PIXELS, C>(border, x, y, row);
            before.fetch(raw, x, next = lc_fold(border.mode, y + 1, border.height));
#pragma unroll
            for (int k = 0; k < M * N; k++)
                total[k / N][k % N] = Taps::step(total[k / N][k % N], weights[k / N], row[k % N]);
        }

#pragma unroll 1
        for (int y = group * M; y < min(group * M + M, target.height); y++) {
            Choose<sums, float, Before::Value>::Type out[N];
#pragma unroll
            for (int k = 0; k < N; k++)
                Taps::end(total[0][k], out[k]);
#pragma unroll
            for (int k = 0; k < (M - 1) * N; k++)
                total[k / N][k % N] = total[k / N + 1][k % N];
            finish<PIXELS, 32>(after, target, x, y, out, warp_is_in_line(cover, column));
        }
    });
}
