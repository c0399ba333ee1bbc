/* Cutting tasks into passes. */
#ifndef LC_PLAN_PLAN_H
#define LC_PLAN_PLAN_H

#include "plan/pass.h"

/* A plan points to the graph's nodes without retaining them, so until it is freed none may be freed
 * or computed. Each image that a pass reads is stored, or is an output of an earlier pass. All zero
 * is valid and empty. */
typedef struct {
    lc_tasks tasks;
    lc_list passes; /* of lc_pass, in the order they run */
    size_t bytes;   /* the stored pixels that it reads and the results', each counted once */
    /* Its tables stay in use until it is freed, so that another run makes none of them again. */
    bool keeps_tables;
    /* Tasks whose table has a recipe get none from the device's cache. Whoever runs the plan must
     * measure and make those. */
    bool skips_recipes;
} lc_plan;

/* The result of a plan that has only one. */
static inline lc_task *lc_plan_result(const lc_plan *plan)
{
    return plan->tasks.newest;
}

/* Makes the passes for a plan that has its tasks. Unless `fuse`, each task is computed whole, in
 * passes of its own. False if out of memory. */
bool lc_plan_passes(lc_plan *plan, bool fuse);

/* Also gives back the blocks and tables that its tasks still hold. */
void lc_plan_free(lc_plan *plan);

#endif
