/* From a node to its pixels. */
#ifndef LC_ENGINE_COMPUTE_H
#define LC_ENGINE_COMPUTE_H

#include "engine/engine.h"
#include "graph/walk.h"
#include "plan/plan.h"

/* Lowers a node's graph for its device, and cuts it into passes. A stored node needs none. The
 * caller frees the plan, even after a failure. */
lc_status lc_plan_make(const lc_engine *engine, const lc_node *node, lc_plan *plan, lc_error *err);

/* The first half of lc_plan_make, which gives an empty plan its tasks. lc_plan_passes is the
 * second. A plan that is one of many reads kept nodes, since it is never timed or explained. */
lc_status lc_plan_lower(const lc_engine *engine, const lc_node *node, lc_plan *plan, lc_error *err);

/* Like lc_plan_make, for several results: see lc_lower. */
lc_status lc_plan_graph(const lc_engine *engine, const lc_graph *graph, const lc_list *results,
                        lc_plan *plan, lc_error *err);

/* Gives a task the block for its area, unless it has one. */
lc_status lc_task_allocate(lc_task *task, lc_error *err);

/* A GPU's kernels cannot read borrowed memory in place. So if a task is such memory, this gives it
 * a copy as its block, unless it has one. */
lc_status lc_copy_if_borrowed(lc_task *image, lc_error *err);

/* What comes before and after a back end runs a pass. The first gives it its memory and tables. The
 * second counts it, and gives back what no later pass needs. */
lc_status lc_pass_begin(const lc_pass *pass, lc_error *err);
void lc_pass_end(lc_engine *engine, const lc_plan *plan, const lc_pass *pass);

/* Starts the passes in order. On success each result's task has its block, and every other block
 * that they needed is back in the pool. A plan may be run again. */
lc_status lc_plan_run(lc_engine *engine, const lc_plan *plan, const lc_launch *launch,
                      lc_error *err);

/* Takes the result's block from a plan that has run. */
lc_block *lc_plan_take_result(const lc_plan *plan);

/* Turns a lazy node into a stored one. The work is queued, and may not have finished when this
 * returns. `launch` may be NULL. */
lc_status lc_compute(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_error *err);

/* Likewise for several nodes, with one plan for each device. They may be stored or repeated. */
lc_status lc_compute_all(lc_engine *engine, lc_node *const *nodes, int count,
                         const lc_launch *launch, lc_error *err);

/* Computes a lazy node that is no alias into the caller's memory, and leaves it lazy. */
lc_status lc_compute_into(lc_engine *engine, lc_node *node, lc_block *into, lc_error *err);

/* Computes a lazy node now if its graph is very long, or keeps many large images alive. */
lc_status lc_compute_if_large(lc_engine *engine, lc_node *node, lc_error *err);

#endif
