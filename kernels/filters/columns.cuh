/* A vertical filter with any number of taps: half of a wide blur, or of a resize that shrinks by a
 * large factor. filters/filter.h describes its table.
 *
 * Work     A thread makes PIXELS x 8 results, so each row that it loads serves eight result
 *          rows: for n taps, (n + 7) / 8 loads and n + 7 multiply-adds a sample. The loads come
 *          from the caches.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "filters/combine.cuh"
#include "stage/border.cuh"
#include "stage/cover.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_columns(const After after, const lc_target target, const lc_work_size work,
                   const Before before, const lc_step_args step)
{
    constexpr bool sums = LC_IS_SUM(COMBINE);
    constexpr int C = Before::channels, N = PIXELS * C, M = LC_TAP_GROUP;
    typedef Combine<COMBINE, sums && FINITE> Taps;
    const lc_border &border = step.border;
    __shared__ alignas(16) float weights[THREADS][M];

    for_each_tile(work, [&](int column, int group) {
        int x = (column * THREADS + threadIdx.x) * PIXELS;
        lc_tap_range range = read_tap_range(step.table, group);
        Taps::Total total[M][N];
#pragma unroll
        for (int k = 0; k < M * N; k++)
            total[k / N][k % N] = Taps::start();

        Before::Raw<PIXELS> raw;
        int from;
        auto fetch = [&](int y) {
            bool inside = (unsigned)y < (unsigned)border.height;
            from =
                __builtin_expect(inside, true) ? y : lc_border_index(border.mode, y, border.height);
            before.fetch(raw, x, from);
        };
        fetch(range.first);
#pragma unroll 1
        for (int first = range.first; first < range.end; first += THREADS) {
            int count = min(range.end - first, THREADS), own = min((int)threadIdx.x, count - 1);
            __syncthreads();
            read_weights(step.table, range.weights + (first - range.first + own) * M,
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
                    before.prefetch<PIXELS>(x, first + i + M);
#pragma unroll
                for (int k = 0; k < M * N; k++)
                    total[k / N][k % N] =
                        Taps::add(total[k / N][k % N], weights[i][k / N], row[k % N]);
            }
        }

        /* Each turn stores total[0] and moves the rest up, so no index depends on y and the totals
         * stay in registers. */
#pragma unroll 1
        for (int y = group * M; y < min(group * M + M, target.height); y++) {
            Choose<sums, float, Before::Value>::Type out[N];
#pragma unroll
            for (int k = 0; k < N; k++)
                Taps::end(total[0][k], out[k]);
#pragma unroll
            for (int k = 0; k < (M - 1) * N; k++)
                total[k / N][k % N] = total[k / N + 1][k % N];
            evaluate_and_store<PIXELS, 32>(after, target, x, y, out);
        }
    });
}
