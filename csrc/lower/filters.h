/* The filters' transforms. The node of each holds one of these structs as its `definition`. The
 * result's type is the node's. A border's value is in the input's type. */
#ifndef LC_LOWER_FILTERS_H
#define LC_LOWER_FILTERS_H

#include "lower/lower.h"
#include "rank/rank.h"

/* The most, in levels, by which a u8 sample summed in integers may be wrong before it is rounded.
 * Below a half, rounding leaves it within 1 of the definition, and exactly on it if that is a whole
 * number. So a flat image stays flat. The last hundredth is for the float arithmetic at the end. */
#define LC_ALLOWED_ERROR 0.49

/* A Gaussian that is cut off at `radius`; an infinite sigma makes a box. Each is along x, and then
 * along y. An axis is left alone if its radius is 0. */
typedef struct {
    lc_border border;
    bool by_alpha; /* the last channel weights the others */
    double sigma[2];
    int radius[2];
} lc_blur;

/* v + amount * (v - blur), for a blur that is the same along both axes. */
typedef struct {
    lc_blur blur;
    double amount;
} lc_sharpen;

/* The weighted sum under a matrix, optionally divided by `scale`, and then
 * optionally plus `offset`. */
typedef struct {
    lc_border border;
    int width, height; /* both odd */
    bool has_scale, has_offset;
    double scale, offset;
    float weights[]; /* row by row */
} lc_convolution;

/* The length of the gradient under Sobel's masks. */
typedef struct {
    lc_border border;
} lc_sobel;

/* The least or the greatest sample in a window, or the median of a square. */
typedef struct {
    lc_border border;
    lc_rank_window window; /* one radius is at least 1 */
} lc_rank_filter;

extern const lc_transform lc_transform_blur, lc_transform_sharpen, lc_transform_convolution,
    lc_transform_sobel, lc_transform_rank_filter;

#endif
