/* Adding up labelled pixels down the columns of a tile, which suits rows of many short runs. Each
 * column keeps the totals of the last label that it met, across any gaps of background. */
#ifndef LC_CPU_COLUMNS_H
#define LC_CPU_COLUMNS_H

#include "cpu/interpreter.h"
#include "cpu/loops.h"

/* So that 32 bits hold a column's sum of rows, or of u16 samples. */
#define LC_MOST_COLUMN_ROWS 65536

typedef struct {
    unsigned sum[LC_CHUNK];
    int least[LC_CHUNK], greatest[LC_CHUNK];
} lc_column_samples;

/* Rows count from the top of the tile. A column whose label is 0 has no meaningful totals. */
typedef struct __attribute__((may_alias)) {
    int label[LC_CHUNK];
    unsigned area[LC_CHUNK], row_sum[LC_CHUNK], top[LC_CHUNK], bottom[LC_CHUNK];
    lc_column_samples channels[LC_MAX_CHANNELS];
} lc_columns;

typedef struct {
    /* Lists the columns where `labels` has an object other than their own. Returns how many. */
    int (*find_changes)(const lc_columns *columns, const int *labels, int n, int *changes);
    /* Adds the pixels of a row that have their column's label. Samples are whole, as floats. */
    void (*add_row)(lc_columns *columns, const int *labels, int n, unsigned row,
                    const void *const *planes, int channels);
} lc_column_loops;

LC_VARIANTS(lc_column_loops, lc_column_loops);

#endif
