/* The skeletons that pick one sample of a window by its order. The params of each are an
 * lc_rank_window, and its result has its input's type. */
#ifndef LC_SKELETONS_RANK_LIST_H
#define LC_SKELETONS_RANK_LIST_H

#include "plan/skeleton.h"
#include "rank/rank.h"

/* For u8 and u16: the least or the greatest of a square that fits in registers, or the median of
 * nine. */
#define LC_RANK_STRIP_RADIUS 15
extern const lc_skeleton lc_skeleton_rank_strip;

/* The least or the greatest of a column, and of a row, with a radius of at least 4. */
extern const lc_skeleton lc_skeleton_extreme_columns, lc_skeleton_extreme_rows;

/* Medians with a radius of 2 to 15. The second is for u8, on a card with integer tensor cores. */
extern const lc_skeleton lc_skeleton_median_bits, lc_skeleton_median_counts;

#endif
