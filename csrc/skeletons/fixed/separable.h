/* What the files of the two skeletons for u8 blurs and resizes share. Their arithmetic, params and
 * table are in kernels/fixed/separable.h. */
#ifndef LC_SKELETONS_FIXED_SEPARABLE_H
#define LC_SKELETONS_FIXED_SEPARABLE_H

#include "fixed/separable.h"
#include "skeletons/parts.h"

lc_rect lc_separable_footprint(const lc_task *task, lc_rect result);

/* The table: a blur's is filled by the host, and a resize's by the device. */
size_t lc_separable_measure(lc_task *task, const lc_limits *limits);
bool lc_separable_fill_blur(const lc_task *task, void *words);
void lc_separable_resize_recipe(const lc_task *task, lc_table_recipe *recipe);

/* Sets RESIZES, SHARPENS, X_PLANES and Y_PLANES. */
void lc_set_separable(lc_config *config, const lc_separable *params);

#endif
