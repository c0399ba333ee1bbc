/* The arithmetic, the params and the table of blurs and resizes of u8 images. For each channel:
 *
 *     middle = (sum of across[i] * sample[i] + half of 2^shift) >> shift      along each row
 *     sum    = sum of down[j] * middle[j]                                     down each column
 *     result = fmaf((float)sum, scale, keep * sample), rounded to even and saturated to u8
 *
 * The weights and `middle` fit 16 bits with a sign, and both sums fit 32. So the sums are exact in
 * any order, and tensor cores and a CPU's vectors give the same bytes. `keep` is 0 but for
 * sharpening. csrc/lower/fixed.c chooses the numbers so that the result is within 1 of exact. */
#ifndef LC_KERNELS_FIXED_SEPARABLE_H
#define LC_KERNELS_FIXED_SEPARABLE_H

#include "stage/layout.h"

/* A GPU makes square tiles of this many results a side. It takes their taps in groups of as many,
 * and two groups at a time, which is one step. */
#define LC_FIXED_TILE 16
#define LC_FIXED_STEP 32

/* The most groups down the columns that the kernel with one phase holds in registers. */
#define LC_FIXED_HELD_GROUPS 8

/* In that kernel, the tiles of a resize start at most this many columns apart for each group. */
#define LC_FIXED_ADVANCE 12

typedef struct {
    int shift; /* 0 to 16 */
    float scale, keep;
} lc_fixed_channel;

typedef struct {
    int planes;          /* 1 if all the weights are from 0 to 255, else 2 */
    int groups;          /* that cover a tile's taps; even, for the kernel with two phases */
    int starts, weights; /* where these are in the table, in 32-bit words */

    /* The rest are for a resize. */
    int bits;      /* each result pixel's weights add up to 2^bits */
    int taps;      /* the CPU's weights for each result pixel, an even number */
    int alignment; /* a tile's taps start at a multiple of this */
    int span;      /* and need at most so many input pixels from there */
} lc_fixed_axis;

/* A blur's table_source is its weights, as int16_t[filters][across, down][2 * radius + 1], which
 * the CPU reads from there. A resize's is two lc_axis: across, and down. On the CPU, its table has
 * for each axis
 *
 *     starts    int[results]: each result pixel's first tap
 *     weights   int16_t[results][taps]; those past the pixel's last tap are 0
 *
 * On a GPU the weights of a tile are a matrix of bytes for each step and plane, laid out as the
 * lanes of a warp hold it (see lc_fixed_place). The low plane has no sign, and the high one has.
 *
 *     starts    int[tiles]: the input pixel that the tile's first step starts at
 *     weights   uint4[tiles][steps][low, high][32 lanes]
 *
 * All tiles of a blur are alike, so it has one for each filter, and no `starts`. */
typedef struct {
    lc_fixed_channel channel[4];
    lc_fixed_axis across, down;
    int is_resize, sharpens;
    int is_steep;  /* of a resize with one phase: it keeps running sums in place of its slabs */
    int any_shift; /* its kernel is not one for a particular shift, and so serves more scales */
    int radius;    /* of a blur */
    int filters;   /* of a blur: 1 if all channels have the same weights, else one for each */
} lc_separable;

/* The 32-bit words of one step's weights. */
#define LC_FIXED_STEP_WORDS (2 * LC_FIXED_TILE * LC_FIXED_STEP / 4)

LC_INLINE int lc_fixed_steps(const lc_fixed_axis *axis)
{
    return (axis->groups + 1) / 2;
}

/* How far before a tile's first result the taps of a blur start. They go as far past its last. */
LC_INLINE int lc_fixed_reach(int groups)
{
    return (groups - 1) * (LC_FIXED_TILE / 2);
}

LC_INLINE int lc_fixed_blur_groups(int radius)
{
    int groups = 1 + (2 * radius + LC_FIXED_TILE - 1) / LC_FIXED_TILE;
    return groups > LC_FIXED_HELD_GROUPS ? groups + groups % 2 : groups;
}

/* Where in a tile's weights the low byte goes for its result `pixel` and its input `tap`. The high
 * byte is half a step's words further on.
 *
 * The results across are ordered so that a lane ends up with four adjacent ones. The taps down are
 * in the order in which the product across leaves its rows. */
LC_INLINE int lc_fixed_place(int is_down, int pixel, int tap)
{
    int group = is_down ? pixel % 8 : pixel / 4 * 2 + pixel % 2;
    int lower = is_down ? pixel / 8 : pixel / 2 % 2;
    int lane = 4 * group + (is_down ? tap % 8 / 2 : tap % 16 / 4);
    int byte = is_down ? tap % 16 / 8 * 2 + tap % 2 : tap % 4;
    return tap / LC_FIXED_STEP * 4 * LC_FIXED_STEP_WORDS + 16 * lane +
           4 * (lower + tap / 16 % 2 * 2) + byte;
}

LC_INLINE void lc_fixed_put(unsigned char *tile, int is_down, int pixel, int tap, int weight)
{
    unsigned char *low = tile + lc_fixed_place(is_down, pixel, tap);
    low[0] = (unsigned char)weight;
    low[2 * LC_FIXED_STEP_WORDS] = (unsigned char)(weight >> 8);
}

#endif
