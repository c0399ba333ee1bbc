/* Choosing the skeletons for a filter, by the size of its window. */
#ifndef LC_LOWER_WINDOW_H
#define LC_LOWER_WINDOW_H

#include "filters/filter.h"
#include "lower/lower.h"

/* These give f32 for a sum, and otherwise the input's type. `weights` must last
 * as long as the plan. */

/* A sum with symmetric weights along the rows, and others down the columns. Those are the same
 * pointer if they are the same weights. One radius may be 0. */
lc_task *lc_add_separable(const lc_lowering *lowering, lc_task *input, lc_border border,
                          lc_window window, const float *across, const float *down);

/* A sum with a weight for each tap, row by row. */
lc_task *lc_add_matrix(const lc_lowering *lowering, lc_task *input, lc_border border,
                       lc_window window, const float *weights);

/* The stencil skeleton itself, for filters that have no weights. */
lc_task *lc_add_stencil(const lc_lowering *lowering, lc_task *input, lc_border border,
                        const lc_stencil *stencil);

#endif
