/* The inner loops of the filters on the CPU. They work on scratch planes, and may read and write
 * past `n`, up to the next multiple of LC_LOOP_WIDTH. */
#ifndef LC_CPU_FILTERS_H
#define LC_CPU_FILTERS_H

#include "cpu/loops.h"
#include "filters/filter.h"

/* How many rows are resampled horizontally at once, one in each SIMD lane. */
#define LC_ROWS_AT_ONCE 16

/* Combines `count` taps, each a plane and a weight, into `total`. If `fresh`, the old contents of
 * `total` are ignored. The totals of LC_DOUBLE_SUM are doubles, and take two words each. */
typedef void lc_combine_loop(void *total, const void *const *taps, const float *weights, int count,
                             bool fresh, int n);

/* The result of a 3x3 filter, from its three rows. */
typedef void lc_three_rows_loop(void *out, const void *const *rows, int n);

/* The horizontal half of a resize, for `n` result columns. `starts` and `weights` point into the
 * table that kernels/geometry/resample.h describes. */
typedef struct {
    const int *starts;
    const float *weights;
    int origin, span;   /* the first input column that the rows hold, and how many */
    int groups, stride; /* groups of four weights, and the words from one group to the next */
    int n;
} lc_across;

typedef struct {
    lc_combine_loop *combine[LC_GREATEST + 1];
    lc_three_rows_loop *sobel, *median_of_nine;
    /* The medians of side x side windows, from `side` rows of a u8, u16 or i32 image. */
    void (*median)(void *out, const void *const *rows, int side, lc_type type, int n);
    /* Resamples LC_ROWS_AT_ONCE rows horizontally. Rows are `stride` words apart in both `in` and
     * `out`. `work` is scratch memory for LC_ROWS_AT_ONCE x how->span floats. */
    void (*across)(float *out, const float *in, size_t stride, const lc_across *how, float *work);
    /* These apply lc_lift and lc_lift_gain to each sample. They do not run on past `n`. */
    void (*lift)(lc_word *self, const lc_word *before, const lc_word *after, int wavelet, int step,
                 int sign, int n);
    void (*gain)(lc_word *self, int wavelet, int sign, int odd, int n);
} lc_filters;

LC_VARIANTS(lc_filters, lc_filters);

#endif
