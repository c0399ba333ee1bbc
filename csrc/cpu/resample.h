/* The inner loops of a resize in floats on the CPU. They work on scratch planes, and may read and
 * write past `n`, up to the next multiple of LC_LOOP_WIDTH. kernels/geometry/resample.h describes
 * the weights. */
#ifndef LC_CPU_RESAMPLE_H
#define LC_CPU_RESAMPLE_H

#include "cpu/loops.h"
#include "geometry/resample.h"

/* How many rows are filtered horizontally at once, one in each SIMD lane. */
#define LC_RESAMPLE_ROWS 16

enum { LC_MOST_HELD_ROWS = 6, LC_MOST_ROWS_ADDED = 12 };

/* Adds `rows` input rows into each of `totals` result rows. Row i's weight for result j is
 * weights[i * stride + j]. Sums in doubles take two words each, until they are finished. */
typedef struct {
    int rows, totals;
    const float *in[LC_MOST_ROWS_ADDED];
    const void *from[LC_MOST_HELD_ROWS]; /* the totals so far */
    void *to[LC_MOST_HELD_ROWS];
    bool finishes; /* the first result is now complete */
    const float *weights;
    int stride, n;
} lc_row_sums;

typedef struct {
    /* Loads n RGBA pixels of u8 into planes, with the colours times alpha. It stops at n. */
    void (*load_times_alpha)(float *planes, size_t stride, const uint8_t *pixels, int n);
    /* Makes the sums in each of `channels` planes, which are `plane` words apart. */
    void (*add_rows)(const lc_row_sums *sums, const lc_resample *params, int channels,
                     size_t plane);
    /* Transposes LC_RESAMPLE_ROWS rows of n floats, which are `stride` words apart. */
    void (*to_columns)(float *columns, const float *rows, size_t stride, int n);
    /* Filters such columns with so many groups' records, and writes the result as rows again. The
     * first column is in the first record's first quad. */
    void (*across)(float *rows, size_t stride, const float *columns, const float *records,
                   int groups, const lc_resample *params);
} lc_resample_loops;

LC_VARIANTS(lc_resample_loops, lc_resample_loops);

#endif
