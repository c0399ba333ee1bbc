/* An image inside a margin.
 *
 * Traffic  The input once, the result once, and whatever a mirrored or wrapped margin reads again.
 * Access   As the point kernel, with every load realigned by the left margin.
 * Launch   Any. */
#include "geometry/pad.h"
#include "stage/border.cuh"
#include "stage/cover.cuh"

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_pad(const After after, const lc_target target, const lc_work_size work,
               const Before before, const lc_step_args step, const lc_margin margin)
{
    for_each_item(work, [&](int column, int y) {
        int x = column * PIXELS;
        Before::Value skeleton_result[PIXELS * Before::channels] = {};
        evaluate_bordered<PIXELS>(before, BORDER, step.border, x + lc_shift_x(&step) - margin.left,
                                  y + lc_shift_y(&step) - margin.top, skeleton_result);
        evaluate_and_store<PIXELS, 32>(after, target, x, y, skeleton_result,
                                       warp_is_contiguous(work, column));
    });
}
