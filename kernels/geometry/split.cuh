/* An image's even columns, and then its odd ones.
 *
 * Traffic  The input and the result once. Each input row is read twice, but by blocks that run at
 *          the same time, so the second read comes from the L2 cache.
 * Access   As the point kernel. A thread loads twice its pixels and uses every other one; the
 *          compiler drops the first stage's work on the rest.
 * Launch   Any. */
#include "geometry/split.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

constexpr int C = Before::channels;

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_split(const After after, const lc_target target, const lc_work_size work,
                 const Before before, const lc_step_args step, const lc_split split)
{
    auto input_x = [&](int x) { return lc_split_column(split, step.result_x + x) - step.input_x; };
    auto spans_halves = [&](int x, int pixels) {
        return step.result_x + x < split.evens && step.result_x + x + pixels > split.evens;
    };
    for_each_item(work, [&](int column, int y) {
        int x = column * PIXELS, row = y + lc_shift_y(&step);
        if (!spans_halves(x, PIXELS)) {
            Before::Value both[2 * PIXELS * C], run[PIXELS * C];
            evaluate<2 * PIXELS>(before, input_x(x), row, nullptr, both);
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                run[k] = both[k + k / C * C];
            bool together = warp_is_contiguous(work, column) &&
                            !spans_halves(x - lane_index() * PIXELS, 32 * PIXELS);
            evaluate_and_store<PIXELS, 32>(after, target, x, y, run, together);
        } else {
#pragma unroll 1
            for (int end = min(x + PIXELS, target.width); x < end; x++) {
                Before::Value pixel[C];
                evaluate<1>(before, input_x(x), row, nullptr, pixel);
                evaluate_and_store<1>(after, target, x, y, pixel);
            }
        }
    });
}
