/* An image inside a margin.
 *
 * Traffic  The input once, the result once, and whatever a mirrored or wrapped margin reads again.
 * Access   As the point kernel, with every load realigned by the left margin.
 * Launch   Any. */
#include "border.cuh"
#include "cover.cuh"

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_pad(const After after, const lc_target target, const lc_cover cover, const Before before,
               const lc_skeleton skeleton)
{
    for_each_piece(cover, [&](int column, int y) {
        int x = column * PIXELS;
        Before::Value core[PIXELS * Before::channels] = {};
        evaluate_bordered<PIXELS>(before, BORDER, skeleton.border, x - skeleton.pad.left,
                                  y - skeleton.pad.top, core);
        finish<PIXELS, 32>(after, target, x, y, core, warp_is_in_line(cover, column));
    });
}
