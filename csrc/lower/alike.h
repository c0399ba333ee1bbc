/* Making plans that differ only in their sizes need the same kernels, so that a card can run them
 * in one launch. No result changes. */
#ifndef LC_LOWER_ALIKE_H
#define LC_LOWER_ALIKE_H

#include "plan/plan.h"

/* For plans that have their tasks, and no passes yet. */
void lc_make_alike(lc_plan *plans, int count);

#endif
