#include "plan/map.h"

#include "base/shape.h"

/* a * b, saturated so that many splits in a row cannot overflow. That is safe: a stride longer than
 * any side belongs to an image one pixel long, so it is only ever multiplied by 0. */
static int stride_product(int a, int b)
{
    int64_t stride = (int64_t)a * b;
    return (int)LC_MAX(-4 * LC_MAX_SIDE, LC_MIN(stride, 4 * LC_MAX_SIDE));
}

bool lc_map_compose(lc_map first, lc_map second, int height, lc_map *out)
{
    if (first.jump && second.jump)
        return false;
    int64_t y0 = second.y0 + (int64_t)second.dy * first.y0;
    int64_t cut = first.cut, jump = (int64_t)second.dy * first.jump;
    if (second.jump && first.dy > 0) {
        cut = second.cut <= first.y0 ? 0 : LC_DIV_UP(second.cut - first.y0, first.dy);
        jump = second.jump;
    } else if (second.jump) { /* upside down: the rows before the cut are the ones that jump */
        cut = second.cut > first.y0 ? 0 : (first.y0 - second.cut) / -first.dy + 1;
        y0 += second.jump;
        jump = -second.jump;
    }
    if (cut == 0)
        y0 += jump;
    if (cut == 0 || cut >= height)
        cut = jump = 0;
    *out = (lc_map){.x0 = lc_map_x(second, first.x0),
                    .dx = stride_product(first.dx, second.dx),
                    .y0 = (int)y0,
                    .dy = stride_product(first.dy, second.dy),
                    .cut = (int)cut,
                    .jump = (int)jump,
                    .shifted = first.shifted || second.shifted,
                    .viewed = true};
    return true;
}
