/* Contrast-limited adaptive histogram equalisation, in three skeletons:
 *
 *     tile_counts    a row of 32-bit counters for each tile: each channel's histogram in turn
 *     tile_curves    clips each histogram, and adds it up into a tone curve
 *     blend_curves   puts each sample through the curves of the four nearest tiles, and blends them
 *
 * The tiles cover the image and a mirrored margin on its right and below. A cell is the rectangle
 * between four tiles' centres; cell (0, 0) ends at the centre of tile (0, 0).
 *
 * For u16, the curves are an image with a row for each tile, laid out as the counters are. For u8,
 * it has a row for each cell instead, and each entry has a byte from each of the cell's four tiles,
 * the left two first. A sample then needs only one look-up. */
#ifndef LC_KERNELS_STATISTICS_CLAHE_H
#define LC_KERNELS_STATISTICS_CLAHE_H

#include "math/arith.h"

/* The params of all three. The arrays are for x and y. */
typedef struct {
    int tiles[2], tile_size[2];
    float tiles_in_pixel[2];
    int levels;
    int colours;      /* the channels after these are copied */
    unsigned ceiling; /* the most that a counter keeps */
    float scale;      /* from a count of pixels to a level */
} lc_clahe;

/* The cell of column or row `at`, and in *weight how far through the cell it is. */
LC_INLINE int lc_cell_of(const lc_clahe *clahe, int axis, int at, float *weight)
{
    float place = (float)at * clahe->tiles_in_pixel[axis] - 0.5f, whole = floorf(place);
    *weight = place - whole;
    return (int)whole + 1;
}

/* The row of the tile at a corner of a cell; the corners are 0 to 3, the left two first. */
LC_INLINE int lc_corner_tile(const lc_clahe *clahe, int cell_x, int cell_y, int corner)
{
    return lc_iclamp(cell_y - 1 + corner % 2, 0, clahe->tiles[1] - 1) * clahe->tiles[0] +
           lc_iclamp(cell_x - 1 + corner / 2, 0, clahe->tiles[0] - 1);
}

LC_INLINE float lc_between(float first, float second, float weight)
{
    return fmaf(second - first, weight, first);
}

/* u8 entries are blended downwards in integers, which a GPU does in one instruction for each side.
 * This gives the two weights, of 15 bits each, with the upper tile's in the low half. */
LC_INLINE unsigned lc_byte_weights(float down)
{
    unsigned lower = (unsigned)(down * 32768 + 0.5f);
    return lower << 16 | (32768 - lower);
}

/* Blends the four bytes of a cell's entry. The last bit of 256.0f is worth 2^-15, so adding a
 * weighted sum to its bits converts that to a float, plus 256. */
LC_INLINE float lc_blend_bytes(unsigned four, unsigned weights, float across)
{
    unsigned bias = lc_bits(256);
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 610
    unsigned left = dot_halves<false>(weights, four, bias);
    unsigned right = dot_halves<true>(weights, four, bias);
#else
    unsigned upper = weights & 0xffff, lower = weights >> 16;
    unsigned left = bias + upper * (four & 255) + lower * (four >> 8 & 255);
    unsigned right = bias + upper * (four >> 16 & 255) + lower * (four >> 24);
#endif
    return lc_between(lc_float(left), lc_float(right), across) - 256;
}

LC_INLINE float lc_blend_corners(const float *corner, float across, float down)
{
    return lc_between(lc_between(corner[0], corner[1], down),
                      lc_between(corner[2], corner[3], down), across);
}

/* A curve's entry for level v. `kept` sums the clipped counters up to v, and `excess` is all that
 * the tile's counters lost. Every level gets an equal share of that, and the remainder goes to
 * evenly spaced levels from 0. */
LC_INLINE unsigned lc_curve_entry(const lc_clahe *clahe, int levels, int v, unsigned kept,
                                  unsigned excess)
{
    int rest = (int)(excess % levels), spacing = levels / (rest + !rest);
    int spaced = (int)(((float)v + 0.5f) * (1 / (float)spacing)) + 1; /* v / spacing + 1, exactly */
    unsigned so_far = kept + excess / levels * (v + 1) + (spaced < rest ? spaced : rest);
    return lc_bits(lc_biased((float)so_far * clahe->scale, (float)(levels - 1))) & 0xffff;
}

/* Stores entry number `index` of a tile's curves, wherever it is needed. */
LC_INLINE void lc_store_curve_entry(const lc_clahe *clahe, int levels, unsigned long long address,
                                    unsigned long long pitch, int tile, int index, unsigned entry)
{
    if (levels > 256) {
        ((unsigned short *)(address + tile * pitch))[index] = (unsigned short)entry;
        return;
    }
    /* Along an axis, number 2n is the first side of cell n, and 2n + 1 its second. A tile has the
     * two sides at its centre, and one on the image's edge also has the outer side beyond. */
    int across = clahe->tiles[0], x = tile % across, y = tile / across;
    int last_x = 2 * x + 2 + (x == across - 1), last_y = 2 * y + 2 + (y == clahe->tiles[1] - 1);
    for (unsigned row = 2 * y + (y > 0); row <= (unsigned)last_y; row++) {
        for (unsigned column = 2 * x + (x > 0); column <= (unsigned)last_x; column++) {
            unsigned long long cell = address + (row / 2 * (across + 1) + column / 2) * pitch;
            ((unsigned char *)cell)[4 * index + column % 2 * 2 + row % 2] = (unsigned char)entry;
        }
    }
}

#endif
