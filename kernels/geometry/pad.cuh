/* An image inside a margin.
 *
 * Traffic  The input once, the result once, and whatever a mirrored or wrapped margin reads again.
 * Access   As the point kernel, with every load realigned by the left margin. A run that is wholly
 * in a constant margin loads nothing, and what the last stage works out from the constant is done
 * once for the run. Runs in other margins, or across an edge, go in smaller parts. Launch   Any. */
#include "geometry/pad.h"
#include "stage/border.cuh"
#include "stage/cover.cuh"

constexpr int C = Before::channels, PART = PIXELS < 4 ? PIXELS : 4;

/* Where some adjacent pixels lie. Unless the border is constant, the rows above and below the input
 * count as inside, because they are rows of it. */
enum Place { INSIDE, CONSTANT, MIXED };

LC_INLINE Place place_of(const lc_border &border, int x, int y, int pixels)
{
    bool no_row = (unsigned)y >= (unsigned)border.height;
    if (BORDER == LC_CONSTANT && (no_row || x + pixels <= 0 || x >= border.width))
        return CONSTANT;
    return x >= 0 && x + pixels <= border.width ? INSIDE : MIXED;
}

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_pad(const After after, const lc_target target, const lc_work_size work,
               const Before before, const lc_step_args step, const lc_margin margin)
{
    const lc_border &border = step.border;
    int dx = lc_shift_x(&step) - margin.left, dy = lc_shift_y(&step) - margin.top;
    for_each_item(work, [&](int column, int y) {
        int x = column * PIXELS, warp_x = x - lane_index() * PIXELS;
        Place place = place_of(border, x + dx, y + dy, PIXELS);
        bool together = warp_is_contiguous(work, column) &&
                        place_of(border, warp_x + dx, y + dy, 32 * PIXELS) != MIXED;
        Before::Value run[PIXELS * C];
        if (place == INSIDE) {
            evaluate<PIXELS>(before, x + dx, lc_border_index(BORDER, y + dy, border.height),
                             nullptr, run);
            evaluate_and_store<PIXELS, 32>(after, target, x, y, run, together);
        } else if (place == CONSTANT) {
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                from_bits(border.value[k % C], run[k]);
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
