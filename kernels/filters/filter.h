/* The params of the filters' skeletons.
 *
 * A tap is one input pixel under a filter's window, with its weight. Every weighted sum starts at 0
 * and takes its taps in rising order, one fused multiply-add each, down the columns before along
 * the rows. That fixed order is what gives both back ends the same bytes. */
#ifndef LC_KERNELS_FILTERS_FILTER_H
#define LC_KERNELS_FILTERS_FILTER_H

#include "stage/layout.h"

/* How taps are combined. The last three compare samples' bits as ints, so they take no f32. */
typedef enum {
    LC_SUM,
    LC_DOUBLE_SUM,
    LC_CARRIED_SUM, /* see lc_carry_sum */
    LC_LEAST,
    LC_GREATEST,
    LC_MEDIAN,
} lc_combine;

#define LC_IS_SUM(combine) ((combine) < LC_LEAST)

/* A carried sum is two floats, and is as precise after any number of taps as an LC_SUM is after
 * LC_CARRY_TAPS. Taps are added into `low`, which is carried into `high` at least that often:
 *
 *   down the columns   before each row of the whole input whose number is a multiple of that
 *   along the rows     where lc_carries_after says
 *
 * The sum's value is high + low. */
#define LC_CARRY_TAPS 64

/* Knuth's two-sum: `low` is left with exactly what the addition rounded away. So the value does not
 * change, and a second carry does nothing. */
LC_INLINE void lc_carry_sum(float *high, float *low)
{
    float sum = *high + *low, from_low = sum - *high;
    *low = (*high - (sum - from_low)) + (*low - from_low);
    *high = sum;
}

/* Whether to carry after each LC_CARRY_TAPS taps of this row of a window, and at the row's end. */
LC_INLINE int lc_carries_after(int row, int x_radius)
{
    int rows_together = LC_CARRY_TAPS / (2 * x_radius + 1);
    return rows_together == 0 || (row + 1) % rows_together == 0;
}

/* The params of `columns` and `rows`, which take only sums. They skip a tap whose weight is 0, so
 * that an infinity under the padding of their tables cannot make a NaN. */
typedef struct {
    int combine; /* an lc_combine */
    int x_radius, y_radius;
    int finite; /* the input has no infinity and no NaN, so a weight of 0 needs no skipping */
} lc_window;

typedef enum {
    LC_SEPARABLE, /* `combine` with the same weights down the columns and along the rows */
    LC_DENSE,     /* a weight for each tap; an extreme leaves out the taps where that is 0 */
    LC_SOBEL,
    LC_SOBEL_TO_BYTES, /* of integers, rounded to u8 afterwards, so the root may be approximate */
    LC_MEDIAN_OF_NINE,
    LC_SHARPEN,  /* lc_sharpened, with a blur that is an LC_SEPARABLE sum */
    LC_TWO_AXES, /* like LC_SEPARABLE, but the weights along the rows start at LC_ROW_WEIGHTS */
} lc_stencil_form;

/* The smoothing half of Sobel's masks: weights 1, 2, 1. */
LC_INLINE float lc_smooth(float a, float b, float c)
{
    return fmaf(2, b, a) + c;
}

/* A sample, moved away from its blurred value. */
LC_INLINE float lc_sharpened(float sample, float blurred, float amount)
{
    return fmaf(amount, sample - blurred, sample);
}

/* The limits of `stencil`: a separable window's radius, and a dense one's 7x7 weights. A dense
 * window of one row or column may be as long as a separable one. */
#define LC_STENCIL_RADIUS 16
#define LC_DENSE_RADIUS 3
#define LC_STENCIL_WEIGHTS 49
#define LC_ROW_WEIGHTS (2 * LC_STENCIL_WEIGHTS)

/* The params of `stencil`. Its sums do not skip a tap whose weight is 0.
 *
 * Several filters that were merged into one are `per_channel`. Channel c then has its weights from
 * c * LC_STENCIL_WEIGHTS on, laid out for the whole window. Its own window may be smaller: it
 * leaves out lc_x_inset taps at the left and at the right, and lc_y_inset at the top and bottom. */
typedef struct __attribute__((aligned(8))) {
    lc_window window;
    float weights[4 * LC_STENCIL_WEIGHTS]; /* 8-byte aligned, so that a GPU loads two at once */
    int form;                              /* an lc_stencil_form */
    int per_channel;
    int insets;   /* a byte for each channel: 16 * the y inset + the x inset */
    float amount; /* for LC_SHARPEN */
} lc_stencil;

LC_INLINE int lc_x_inset(int insets, int channel)
{
    return insets >> 8 * channel & 15;
}

LC_INLINE int lc_y_inset(int insets, int channel)
{
    return insets >> (8 * channel + 4) & 15;
}

/* `tiled_sums` takes an lc_stencil too, with a radius of up to LC_TILED_SUMS_RADIUS. Its tiles are
 * LC_TILED_SUMS_RUN rows high. An axis that is too short for it is lengthened, and has an inset. */
#define LC_TILED_SUMS_RADIUS 64
#define LC_TILED_SUMS_RUN 16

/* The width of a tile of `tiled_sums` that is made from so many columns of the input. */
LC_INLINE int lc_tiled_sums_width(int columns, int radius)
{
    return (columns - 2 * radius) / LC_TILED_SUMS_RUN * LC_TILED_SUMS_RUN;
}

/* `columns` makes this many result rows at once (a group), and `rows` takes this many taps at once.
 *
 * The table of `rows` holds each row of weights, padded with zeros to a multiple of LC_TAP_GROUP.
 * The table of `columns` is
 *
 *     | an lc_tap_range for each group | weights ... |
 *
 * A group has LC_TAP_GROUP weights for each input row in its range, one for each of its result
 * rows. For a filter with the weights a b c, they are:
 *
 *     input row first        a 0 0 0 0 0 0 0
 *     input row first + 1    b a 0 0 0 0 0 0
 *     input row first + 2    c b a 0 0 0 0 0
 *     input row first + 3    0 c b a 0 0 0 0    and so on */
#define LC_TAP_GROUP 8

/* The input rows that a group of result rows is made from: `first` to `end` (exclusive).
 * `weights` is where their weights start in the table, in 32-bit words. */
typedef struct {
    int first, end, weights;
    int unused; /* so that a GPU reads a range as one vector */
} lc_tap_range;

#endif
