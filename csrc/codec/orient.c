#include "codec/orient.h"

#include <string.h>

enum { TILE = 64 };

/* How the upright letter F is stored under each orientation:
 *
 *     1      2      3      4      5      6      7      8
 *     ###    ###      #    #      ####   #         #   ####
 *     #        #     ##    ##     # #    # #     # #    # #
 *     ##      ##      #    #      #      ####   ####      #
 *     #        #    ###    ###
 */
const lc_upright_steps lc_orientations[9] = {
    [2] = {.flip_x = true},
    [3] = {.flip_x = true, .flip_y = true},
    [4] = {.flip_y = true},
    [5] = {.transpose = true},
    [6] = {.flip_y = true, .transpose = true},
    [7] = {.flip_x = true, .flip_y = true, .transpose = true},
    [8] = {.flip_x = true, .transpose = true},
};

lc_shape lc_oriented_shape(lc_shape shape, int orientation)
{
    if (!lc_orientations[orientation].transpose)
        return shape;
    return (lc_shape){shape.height, shape.width, shape.channels, shape.type};
}

/* Copies `count` pixels of `size` bytes that lie `step` bytes apart, and packs them. */
static inline void gather_as(uint8_t *to, const uint8_t *from, ptrdiff_t step, int count, int size)
{
    for (int i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step, size);
}

/* With a constant size, memcpy is a move or two rather than a call. */
static void gather(uint8_t *to, const uint8_t *from, ptrdiff_t step, int count, int size)
{
    switch (size) {
    case 1: gather_as(to, from, step, count, 1); break;
    case 3: gather_as(to, from, step, count, 3); break;
    case 4: gather_as(to, from, step, count, 4); break;
    default: gather_as(to, from, step, count, size);
    }
}

/* It works tile by tile. After a transpose, one upright row takes a pixel from many stored rows,
 * and within a tile those rows stay in the cache. */
void lc_orient_pixels(const lc_pixels *stored, int orientation, const lc_pixels *upright)
{
    int size = lc_pixel_size(stored->shape);
    lc_upright_steps steps = lc_orientations[orientation];
    /* `origin` is the stored pixel that becomes the top left. From there, a step right in the
     * upright image is `dx` stored bytes, and a step down is `dy`. */
    const uint8_t *origin = lc_row(stored, steps.flip_y ? stored->shape.height - 1 : 0) +
                            (steps.flip_x ? lc_row_size(stored->shape) - size : 0);
    ptrdiff_t across = steps.flip_x ? -size : size,
              down = (steps.flip_y ? -1 : 1) * (ptrdiff_t)stored->pitch;
    ptrdiff_t dx = steps.transpose ? down : across;
    ptrdiff_t dy = steps.transpose ? across : down;

    int width = upright->shape.width, height = upright->shape.height;
    for (int top = 0; top < height; top += TILE)
        for (int x = 0; x < width; x += TILE)
            for (int y = top; y < LC_MIN(top + TILE, height); y++)
                gather(lc_row(upright, y) + (size_t)x * size, origin + y * dy + x * dx, dx,
                       LC_MIN(TILE, width - x), size);
}
