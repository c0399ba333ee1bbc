/* Running plans. */
#ifndef LC_ENGINE_COMPUTE_H
#define LC_ENGINE_COMPUTE_H

#include "engine/engine.h"
#include "plan/launch.h"
#include "plan/plan.h"

/* Starts the passes in order. On success the root has a block and is still lazy; every other block
 * that they needed is back in the pool. */
lc_status lc_plan_run(lc_engine *engine, const lc_plan *plan, const lc_launch *launch,
                      lc_error *err);

/* Gives back the blocks of a plan's lazy nodes, the root's too. */
void lc_plan_discard(const lc_plan *plan);

/* Makes a node a stored one, without waiting for its device. `launch` may be NULL. */
lc_status lc_compute(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_error *err);

/* Computes a lazy node now if its graph is very long, or keeps many large images alive. */
lc_status lc_lighten(lc_engine *engine, lc_node *node, lc_error *err);

#endif
