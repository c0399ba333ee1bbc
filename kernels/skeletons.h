/* The skeletons, and the numbers that each is given. A skeleton is the part of a pass in which a
 * pixel depends on pixels elsewhere. Each has a kernel here, its launch in csrc/cuda/skeletons and
 * a twin with the same arithmetic in csrc/cpu/skeletons.
 *
 * Every weighted sum starts at 0 and takes its taps in rising order, one fused multiply-add each,
 * down the columns before along the rows. */
#ifndef LC_KERNELS_SKELETONS_H
#define LC_KERNELS_SKELETONS_H

#include "layout.h"

typedef enum {
    LC_SKELETON_POINT, /* none: the pass is its expressions */
    LC_SKELETON_PAD,
    LC_SKELETON_TRANSPOSE,
    LC_SKELETON_STENCIL, /* a window small enough for registers */
    LC_SKELETON_COLUMNS, /* any taps down the columns */
    LC_SKELETON_ROWS,    /* any rectangle of taps, a row at a time */
    LC_SKELETON_MEDIAN,
    LC_SKELETON_RESAMPLE,
    LC_SKELETON_GATHER,
    LC_SKELETON_STATS,
    LC_SKELETON_HISTOGRAM,
    LC_SKELETON_DWT,
    LC_SKELETON_IDWT,
    LC_SKELETON_COUNT
} lc_skeleton_kind;

typedef struct {
    int left, top;
} lc_pad;

/* How taps are combined. The last two compare samples' bits as ints, so they take no f32. */
typedef enum { LC_SUM, LC_DOUBLE_SUM, LC_LEAST, LC_GREATEST } lc_combine;

typedef enum {
    LC_SEPARABLE, /* `combine` with the same weights down and along */
    LC_DENSE,     /* a sum with a weight for each tap */
    LC_SOBEL,
    LC_SOBEL_TO_BYTES, /* of whole numbers, to be rounded to u8: so it need not be exact */
    LC_MEDIAN_OF_NINE,
} lc_stencil_form;

#define LC_STENCIL_RADIUS 16
#define LC_STENCIL_WEIGHTS 49

/* For STENCIL, COLUMNS, ROWS and MEDIAN. Only STENCIL has a `form` and `weights`, and only it
 * multiplies by a weight of 0: the others skip that tap.
 *
 * The table of ROWS has each row of weights, padded with zeros to a multiple of LC_TAP_GROUP.
 * That of COLUMNS starts with an lc_reach for each LC_TAP_GROUP rows of the result; at its
 * `weights` there are that many weights for each input row that it reaches. */
typedef struct {
    int form, combine;
    int x_radius, y_radius;
    float weights[LC_STENCIL_WEIGHTS];
} lc_filter;

#define LC_TAP_GROUP 8

/* The input rows or columns from `first` to before `end`, and where their weights are: an index
 * into the table, in 32-bit words. */
typedef struct {
    int first, end, weights;
    int oldest; /* RESAMPLE, shrinking: the first result row that reaches `first` */
} lc_reach;

/* The table starts with an lc_reach for each row of the result. When enlarging, that has `live`
 * weights. When shrinking, each input row has them instead, that for result row y at y % live;
 * `weights` is then where those of row `first` are. Both are padded to a multiple of 4. A weight of
 * 0 is skipped.
 *
 * At `starts` is the first input column of each result column, a multiple of 4. At `across`, for
 * each of `groups`, are four weights for each result column. */
typedef struct {
    int shrinks, live;
    float rows_per_row; /* of the input, for each of the result */
    int starts, across, groups;
    int widens;
    int tile; /* result columns, a multiple of 4, whose taps lie in one LC_RESAMPLE_SPAN */
} lc_resample;

/* The input columns that are filtered together, from a multiple of LC_RESAMPLE_RUN. */
#define LC_RESAMPLE_RUN(channels) ((channels) == 1 ? 8 : 4)
#define LC_RESAMPLE_SPAN(channels) (128 * LC_RESAMPLE_RUN(channels))

/* The 16-byte words that a GPU keeps for each result column of a tile; an odd number. */
#define LC_RESAMPLE_RECORD(groups) (((groups) + 1) | 1)

typedef enum { LC_AFFINE, LC_PROJECTIVE, LC_BY_TABLES } lc_geometry;

/* With LC_BY_TABLES, two f32 images of the result's size give each pixel's x and y. */
typedef struct {
    int geometry;
    int taps;         /* each way: 1 is nearest, 2 bilinear, 4 bicubic, 6 Lanczos */
    double matrix[9]; /* from the result to the input */
} lc_gather;

/* What STATS leaves for each channel. Ranks are samples as unsigned numbers in the same order:
 * u8 and u16 as they are, i32 plus 2^31, f32 by lc_to_rank plus 2^31 and without its NaNs. */
typedef struct {
    unsigned long long least_inverted, greatest;
    /* Of integers' ranks, totals[i][0] + 2^32 totals[i][1] are: the sum; and the sum of squares, in
     * two parts of which the second counts 2^32. For f32, totals[i][0] are doubles: the sum; and
     * the sum and the sum of squares of the differences from some pivot. */
    unsigned long long totals[3][2];
} lc_tally;

typedef enum { LC_HAAR, LC_5_3, LC_9_7 } lc_wavelet;

/* One level. DWT stores the low band in its target and the others in the pass's `side`. IDWT reads
 * the low band from its table, if it has one. */
typedef struct {
    int wavelet;
} lc_lifting;

typedef struct {
    int kind;   /* an lc_skeleton_kind */
    int finite; /* the input has no infinity and no NaN, so a weight of 0 needs no skipping */
    int band;   /* the back end's own: how many rows a warp or a block slides over */
    lc_border border;
    union {
        lc_pad pad;
        lc_filter filter;
        lc_resample resample;
        lc_gather gather;
        lc_lifting lifting;
    };
} lc_skeleton;

#endif
