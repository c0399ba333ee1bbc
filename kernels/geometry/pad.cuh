/* An image inside a margin.
 *
 * Traffic  The input once, the result once, and whatever a mirrored or wrapped margin reads again.
 * Access   As the point kernel, with every load realigned by the left margin. A run that is wholly
 *          in a constant margin loads nothing, and what the last stage works out from the constant
 *          is done once for the run. Runs in other margins, or across an edge, go in smaller parts.
 * Launch   Any. */
#include "geometry/pad.h"
#include "stage/border.cuh"
#include "stage/cover.cuh"

constexpr int C = Before::channels, PART = PIXELS < 4 ? PIXELS : 4;

LC_INLINE bool is_all_constant(const lc_border &border, int x, int y, int pixels)
{
    return BORDER == LC_CONSTANT &&
           ((unsigned)y >= (unsigned)border.height || x + pixels <= 0 || x >= border.width);
}

LC_INLINE bool has_no_side_margin(const lc_border &border, int x, int pixels)
{
    return x >= 0 && x + pixels <= border.width;
}

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_pad(const After after, const lc_target target, const lc_work_size work,
               const Before before, const lc_step_args step, const lc_margin margin)
{
    const lc_border &border = step.border;
    int dx = lc_shift_x(&step) - margin.left, dy = lc_shift_y(&step) - margin.top;
    for_each_item(work, [&](int column, int y) {
        int x = column * PIXELS, warp_x = x - lane_index() * PIXELS;
        bool together = warp_is_contiguous(work, column) &&
                        (is_all_constant(border, warp_x + dx, y + dy, 32 * PIXELS) ||
                         has_no_side_margin(border, warp_x + dx, 32 * PIXELS));
        Before::Value run[PIXELS * C];
        if (is_all_constant(border, x + dx, y + dy, PIXELS)) {
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                from_bits(border.value[k % C], run[k]);
            evaluate_and_store<PIXELS, 32>(after, target, x, y, run, together);
        } else if (has_no_side_margin(border, x + dx, PIXELS)) {
            int row = lc_border_index(BORDER, y + dy, border.height);
            evaluate<PIXELS>(before, x + dx, row, nullptr, run);
            evaluate_and_store<PIXELS, 32>(after, target, x, y, run, together);
        } else {
#pragma unroll 1
            for (int end = min(x + PIXELS, target.width); x < end; x += PART) {
                Before::Value part[PART * C] = {};
                evaluate_bordered<PART>(before, BORDER, border, x + dx, y + dy, part);
                evaluate_and_store<PART>(after, target, x, y, part);
            }
        }
    });
}
