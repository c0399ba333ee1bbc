/* Every skeleton, for lowering to choose from. Each has an lc_skeleton (see plan/skeleton.h) in
 * this folder, with its launch and its CPU version beside it, and a kernel in kernels/. */
#ifndef LC_SKELETONS_LIST_H
#define LC_SKELETONS_LIST_H

#include "plan/skeleton.h"

extern const lc_skeleton lc_skeleton_pad;
extern const lc_skeleton lc_skeleton_transpose;
extern const lc_skeleton lc_skeleton_gather;           /* samples at computed coordinates */
extern const lc_skeleton lc_skeleton_resample;         /* resizes both ways at once */
extern const lc_skeleton lc_skeleton_resample_columns; /* resizes the height, by any amount */
extern const lc_skeleton lc_skeleton_stencil;          /* a window that fits in registers */
extern const lc_skeleton lc_skeleton_columns;          /* any taps down the columns */
extern const lc_skeleton lc_skeleton_rows;             /* any rectangle of taps, a row at a time */
extern const lc_skeleton lc_skeleton_median;
extern const lc_skeleton lc_skeleton_fixed_blur, lc_skeleton_fixed_resize; /* u8, in integers */
extern const lc_skeleton lc_skeleton_fixed_blur_wide, lc_skeleton_fixed_resize_wide;
extern const lc_skeleton lc_skeleton_stats;
extern const lc_skeleton lc_skeleton_histogram;
extern const lc_skeleton lc_skeleton_dwt;
extern const lc_skeleton lc_skeleton_idwt;

#endif
