/* The inner loops of the filters on the CPU. They work on scratch planes, and may read and write
 * past `n`, by less than LC_LOOP_WIDTH. */
#ifndef LC_CPU_FILTERS_H
#define LC_CPU_FILTERS_H

#include "cpu/loops.h"
#include "filters/filter.h"

/* Combines `count` taps, each a plane and a weight, into `total`. If `fresh`, the old contents of
 * `total` are ignored. The totals of LC_DOUBLE_SUM are doubles, and take two words each. For
 * LC_CARRIED_SUM they are the low halves. */
typedef void lc_combine_loop(void *total, const void *const *taps, const float *weights, int count,
                             bool fresh, int n);

/* How many rows of sums down the columns are made at once, so that each load serves several. */
#define LC_SUMS_AT_ONCE 4

/* The result of a 3x3 filter, from its three rows. */
typedef void lc_three_rows_loop(void *out, const void *const *rows, int n);

typedef struct {
    lc_combine_loop *combine[LC_GREATEST + 1];
    void (*carry)(float *high, float *low, int n); /* applies lc_carry_sum */
    /* Row m of `out` is the sum of `count` rows from rows[m] on, each read from word `offset` on.
     * There are LC_SUMS_AT_ONCE such rows, `stride` words apart. `count` is at least 3. */
    void (*sum_down)(float *out, size_t stride, const void *const *rows, size_t offset,
                     const float *weights, int count, int n);
    /* For kernels/filters/box.h. The first adds whole numbers, times `sign`, into sums. The second
     * gives the means of `n` boxes, from the sums of n + 2 * radius columns. */
    void (*add_whole)(int *sums, const float *values, int sign, int n);
    void (*box_means)(float *means, const int *sums, int radius, int n);
    /* Replaces each blurred value with lc_sharpened. */
    void (*sharpen)(float *blurred, const float *samples, float amount, int n);
    lc_three_rows_loop *sobel, *median_of_nine;
    /* These apply lc_lift and lc_lift_gain to each sample. They do not run on past `n`. */
    void (*lift)(lc_word *self, const lc_word *before, const lc_word *after, int wavelet, int step,
                 int sign, int n);
    void (*gain)(lc_word *self, int wavelet, int sign, int odd, int n);
} lc_filters;

LC_VARIANTS(lc_filters, lc_filters);

#endif
