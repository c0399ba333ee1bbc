/* Every skeleton, for lowering to choose from. Each has an lc_skeleton (see plan/skeleton.h) in
 * this folder, with its launch and its CPU version beside it, and a kernel in kernels/. */
#ifndef LC_SKELETONS_LIST_H
#define LC_SKELETONS_LIST_H

#include "plan/skeleton.h"

/* geometry */
extern const lc_skeleton lc_skeleton_pad;
extern const lc_skeleton lc_skeleton_split; /* the even columns, then the odd ones */
extern const lc_skeleton lc_skeleton_transpose;
extern const lc_skeleton lc_skeleton_gather;           /* samples at computed coordinates */
extern const lc_skeleton lc_skeleton_resample;         /* resizes both ways at once */
extern const lc_skeleton lc_skeleton_resample_columns; /* resizes the height, and transposes */

/* filters, in floats */
extern const lc_skeleton lc_skeleton_stencil;     /* a window that fits in registers */
extern const lc_skeleton lc_skeleton_tiled_sums;  /* a blur of middle radius, a tile at a time */
extern const lc_skeleton lc_skeleton_columns;     /* any taps down the columns */
extern const lc_skeleton lc_skeleton_rows;        /* any rectangle of taps, a row at a time */
extern const lc_skeleton lc_skeleton_box_columns; /* running sums down the columns */
extern const lc_skeleton lc_skeleton_box_rows;    /* running sums of those along the rows */

/* fixed: u8 to u8, in integers */
extern const lc_skeleton lc_skeleton_fixed_blur, lc_skeleton_fixed_blur_wide;
extern const lc_skeleton lc_skeleton_fixed_resize, lc_skeleton_fixed_resize_wide;
extern const lc_skeleton lc_skeleton_matrix;

/* rank: these pick one sample of a window by its order */
extern const lc_skeleton lc_skeleton_rank_strip;      /* u8 or u16, in a window in registers */
extern const lc_skeleton lc_skeleton_extreme_columns; /* the least or greatest, from radius 4 */
extern const lc_skeleton lc_skeleton_extreme_rows;
extern const lc_skeleton lc_skeleton_median_bits;   /* from radius 2 */
extern const lc_skeleton lc_skeleton_median_counts; /* u8, on the tensor cores */

/* window: shifts and the arithmetic around them, as a program */
extern const lc_skeleton lc_skeleton_window;

/* statistics */
extern const lc_skeleton lc_skeleton_stats;
extern const lc_skeleton lc_skeleton_histogram;
extern const lc_skeleton lc_skeleton_equalizer; /* turns a histogram into a look-up table */
extern const lc_skeleton lc_skeleton_project;
extern const lc_skeleton lc_skeleton_tile_counts, lc_skeleton_tile_curves, lc_skeleton_blend_curves;

/* distance */
extern const lc_skeleton lc_skeleton_distance;

/* objects */
extern const lc_skeleton lc_skeleton_numbered_forest; /* finds a mask's objects, for labels */
extern const lc_skeleton lc_skeleton_seeded_forest;   /* likewise, for hysteresis */
extern const lc_skeleton lc_skeleton_paint;           /* turns either forest into an image */
extern const lc_skeleton lc_skeleton_totals, lc_skeleton_float_totals; /* for each label */
extern const lc_skeleton lc_skeleton_trim; /* shortens those for the trip from a card */

/* wavelets */
extern const lc_skeleton lc_skeleton_dwt;
extern const lc_skeleton lc_skeleton_idwt;

#endif
