/* The inner loops of the filters' twins. They work on scratch planes, and may read and write past
 * `n` to a multiple of LC_BLOCK. */
#ifndef LC_CPU_FILTERS_H
#define LC_CPU_FILTERS_H

#include "cpu/loops.h"
#include "skeletons.h"

/* Result rows that are resampled along at once, one to each lane of a vector. */
#define LC_ABREAST 16

/* Takes `count` taps, each a plane and a weight, into `total`, which starts anew if `fresh`. The
 * totals of LC_DOUBLE_SUM are doubles, and take two words each. */
typedef void lc_combine_loop(void *total, const void *const *taps, const float *weights, int count,
                             bool fresh, int n);

/* The result of a 3x3 filter, from its three rows. */
typedef void lc_three_rows_loop(void *out, const void *const *rows, int n);

/* How the columns of some rows are resampled: see lc_resample. */
typedef struct {
    const int *starts;
    const float *weights;
    int origin, span;   /* the input columns that the rows hold */
    int groups, stride; /* of weights, and the words from one group to the next */
    int n;
} lc_across;

typedef struct {
    lc_combine_loop *combine[LC_GREATEST + 1];
    lc_three_rows_loop *sobel, *median_of_nine;
    /* From `side` rows of a u8, u16 or i32 image. */
    void (*median)(void *out, const void *const *rows, int side, lc_type type, int n);
    /* LC_ABREAST rows, `stride` words apart, to as many; `work` holds LC_ABREAST spans. */
    void (*across)(float *out, const float *in, size_t stride, const lc_across *how, float *work);
    /* One of lc_lift, and lc_lift_gain, on each sample. These stop at `n`. */
    void (*lift)(lc_word *self, const lc_word *before, const lc_word *after, int wavelet, int step,
                 int sign, int n);
    void (*gain)(lc_word *self, int wavelet, int sign, int odd, int n);
} lc_filters;

LC_VARIANTS(lc_filters, lc_filters);

#endif
