/* The params and the table of `resample`.
 *
 * A block makes a tile of result columns from a span of input columns. Along a row, taps are taken
 * in groups: four input columns that start at a multiple of 4. The table has four sections, at
 * these offsets in 32-bit words:
 *
 *     0                  an lc_tap_range for each result row
 *     4 * result rows    vertical weights, in sets of `held_rows` padded to a multiple of 4:
 *                        a set for each input row when shrinking, else for each result row
 *     starts             for each result column, the input column where its first group starts
 *     across             horizontal weights, as float[groups][result columns][4]
 *
 * When shrinking, an input row's weight for result row y is at y % held_rows in its set, and a
 * range's `weights` points to the set of input row `first`. A weight of 0 is skipped. */
#ifndef LC_KERNELS_GEOMETRY_RESAMPLE_H
#define LC_KERNELS_GEOMETRY_RESAMPLE_H

#include "filters/filter.h"

typedef struct {
    int finite;  /* as in lc_window */
    int shrinks; /* the height is not enlarged */
    /* The rows that a thread holds in registers. When shrinking, these are the result rows that one
     * input row adds to; otherwise, the input rows that make one result row. */
    int held_rows;
    float rows_per_row; /* input rows for each result row */
    int starts, across, groups;
    int stores_vectors; /* the result is over half as wide as the input, so vector stores pay */
    int tile;           /* the result columns that a block makes; their taps fit in one span */
} lc_resample;

/* Past this many taps along one axis, a span holds too few result pixels. */
#define LC_RESAMPLE_MAX_TAPS 160

/* The input columns that one thread filters vertically (a run), and that one block does (a span). A
 * span starts at a multiple of the run. */
#define LC_RESAMPLE_RUN(channels) ((channels) == 1 ? 8 : 4)
#define LC_RESAMPLE_SPAN(channels) (128 * LC_RESAMPLE_RUN(channels))

/* The float4s of shared memory for each result column of a tile: one for each group, and one more.
 * It is rounded up to an odd number, to avoid bank conflicts. */
#define LC_RESAMPLE_RECORD(groups) (((groups) + 1) | 1)

#endif
