/* The CPU's inner loops for kernels/statistics/clahe.h. */
#ifndef LC_CPU_CLAHE_H
#define LC_CPU_CLAHE_H

#include "cpu/loops.h"
#include "stage/layout.h"
#include "statistics/clahe.h"

/* Where some pixels of row y lie among the tiles. */
typedef struct {
    const lc_clahe *clahe;
    lc_source curves;
    int y;
    const int *cells;
    const float *weights;
} lc_curve_row;

typedef struct {
    /* Stores the curve of a tile's channel c, from the counters of all the tile's channels. */
    void (*make_curve)(lc_clahe clahe, const uint32_t *counts, lc_target curves, int tile, int c);
    /* Takes up to LC_CHUNK samples of channel c. */
    void (*blend_curves)(float *out, const float *samples, const lc_curve_row *row, int c, int n);
} lc_clahe_loops_table;

LC_VARIANTS(lc_clahe_loops_table, lc_clahe_loops);

#endif
