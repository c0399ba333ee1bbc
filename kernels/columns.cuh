/* Any taps down the columns: half of a wide blur, or of a steep reduction.
 *
 * Work     A thread makes PIXELS x 8 results, so each row that it loads serves eight: for n taps,
 *          (n + 7) / 8 loads and n + 7 multiply-adds a sample. The loads come from the caches.
 * Launch   Any grid; blocks of THREADS x 1. */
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
    __shared__ alignas(16) float weights[THREADS][M];

    for_each_tile(cover, [&](int column, int group) {
        int x = (column * THREADS + threadIdx.x) * PIXELS;
        lc_reach reach = read_reach(table, group);
        Taps::Total total[M][N];
#pragma unroll
        for (int k = 0; k < M * N; k++)
            total[k / N][k % N] = Taps::start();

        Before::Raw<PIXELS> raw;
        int from;
        auto fetch = [&](int y) {
            bool inside = (unsigned)y < (unsigned)border.height;
            from = __builtin_expect(inside, true) ? y : lc_fold(border.mode, y, border.height);
            before.fetch(raw, x, from);
        };
        fetch(reach.first);
#pragma unroll 1
        for (int first = reach.first; first < reach.end; first += THREADS) {
            int count = min(reach.end - first, THREADS), own = min((int)threadIdx.x, count - 1);
            __syncthreads();
            read_weights(table, reach.weights + (first - reach.first + own) * M,
                         weights[threadIdx.x]);
            __syncthreads();
#pragma unroll 1
            for (int i = 0; i < count; i++) {
                Before::Value row[N];
                before.eval(raw, x, from, nullptr, row);
                if (__builtin_expect(from != first + i, false) && border.mode == LC_CONSTANT)
                    paint_outside<PIXELS, C>(border, x, first + i, row);
                fetch(first + i + 1);
                if ((unsigned)(first + i + M) < (unsigned)border.height)
                    before.hint<PIXELS>(x, first + i + M);
#pragma unroll
                for (int k = 0; k < M * N; k++)
                    total[k / N][k % N] =
                        Taps::step(total[k / N][k % N], weights[i][k / N], row[k % N]);
            }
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
            finish<PIXELS, 32>(after, target, x, y, out);
        }
    });
}
