/* EXIF orientation: finding it, and undoing it. */
#include "codec/format.h"

enum { TAG_ORIENTATION = 274, TYPE_SHORT = 3, TYPE_LONG = 4, ENTRY_SIZE = 12, TILE = 64 };

/* EXIF is laid out as a TIFF file, and the orientation is in its first directory. */
int lc_exif_orientation(lc_span exif)
{
    if (LC_SPAN_IS(exif, 0, "Exif\0\0"))
        exif = (lc_span){exif.data + 6, exif.size - 6};
    bool big = LC_SPAN_IS(exif, 0, "MM\0*");
    if (exif.size < 8 || !(big || LC_SPAN_IS(exif, 0, "II*\0")))
        return 1;
    uint32_t (*get)(const uint8_t *, int) = big ? lc_get_be : lc_get_le;
    uint64_t at = get(exif.data + 4, 4);
    if (!lc_span_has(exif, at, 2))
        return 1;
    uint32_t left = get(exif.data + at, 2);
    for (at += 2; left && lc_span_has(exif, at, ENTRY_SIZE); left--, at += ENTRY_SIZE) {
        const uint8_t *entry = exif.data + at;
        uint32_t type = get(entry + 2, 2);
        if (get(entry, 2) != TAG_ORIENTATION || (type != TYPE_SHORT && type != TYPE_LONG))
            continue;
        uint32_t value = get(entry + 8, type == TYPE_SHORT ? 2 : 4);
        return value >= 1 && value <= 8 ? (int)value : 1;
    }
    return 1;
}

/* For each orientation: whether stored rows are upright columns, and whether the upright top left
 * is at the stored right and at the stored bottom. */
static const struct {
    bool transposed, right, bottom;
} turns[9] = {
    [2] = {0, 1, 0}, [3] = {0, 1, 1}, [4] = {0, 0, 1}, [5] = {1, 0, 0},
    [6] = {1, 0, 1}, [7] = {1, 1, 1}, [8] = {1, 1, 0},
};

lc_shape lc_turned_shape(lc_shape shape, int orientation)
{
    if (!turns[orientation].transposed)
        return shape;
    return (lc_shape){shape.height, shape.width, shape.channels, shape.type};
}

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

/* Tile by tile, so that the stored rows which a quarter turn reads across stay in the cache. */
void lc_turn(const lc_pixels *stored, int orientation, const lc_pixels *upright)
{
    int size = lc_pixel_size(stored->shape);
    bool right = turns[orientation].right, bottom = turns[orientation].bottom;
    const uint8_t *origin = lc_row(stored, bottom ? stored->shape.height - 1 : 0) +
                            (right ? lc_row_size(stored->shape) - size : 0);
    ptrdiff_t across = right ? -size : size, down = (bottom ? -1 : 1) * (ptrdiff_t)stored->pitch;
    ptrdiff_t dx = turns[orientation].transposed ? down : across;
    ptrdiff_t dy = turns[orientation].transposed ? across : down;

    int width = upright->shape.width, height = upright->shape.height;
    for (int top = 0; top < height; top += TILE)
        for (int x = 0; x < width; x += TILE)
            for (int y = top; y < LC_MIN(top + TILE, height); y++)
                gather(lc_row(upright, y) + (size_t)x * size, origin + y * dy + x * dx, dx,
                       LC_MIN(TILE, width - x), size);
}
