/* Running many plans side by side. A small image's pass takes a card less time than its launch
 * does, and has too few tiles for a CPU's threads. So the first passes of all the plans go to the
 * back end together, then the second ones, and so on. */
#ifndef LC_ENGINE_TOGETHER_H
#define LC_ENGINE_TOGETHER_H

#include "engine/compute.h"

/* Fills `plans`, which are empty but for their arenas, for nodes of one device. They can be run
 * only by lc_plans_run. The caller frees them, even after a failure. */
lc_status lc_plans_make(const lc_engine *engine, lc_node *const *nodes, int count, lc_plan *plans,
                        lc_error *err);

/* How many of the first plans to run together, so that their memory stays moderate; at least 1. */
int lc_plans_that_fit(const lc_plan *plans, int count);

/* Like lc_plan_run for each of at most LC_MAX_TOGETHER plans. */
lc_status lc_plans_run(lc_engine *engine, const lc_plan *plans, int count, lc_error *err);

#endif
