/* Cutting a graph into passes. */
#ifndef LC_PLAN_PLAN_H
#define LC_PLAN_PLAN_H

#include "plan/pass.h"

/* Good until its graph is changed or walked again. Each lazy node that a pass reads is the target
 * of an earlier one, and its `last_pass` is the index of the last that reads it. */
typedef struct {
    lc_node *root;
    lc_list passes; /* of lc_pass, in the order they run */
    size_t bytes;   /* the stored pixels that it reads and the root's, each counted once */
} lc_plan;

/* A stored root needs no passes. Unless `fuse`, each node has passes of its own. The caller frees
 * the plan, even after a failure. */
lc_status lc_plan_make(lc_node *root, bool fuse, lc_plan *plan, lc_error *err);
void lc_plan_free(lc_plan *plan);

#endif
