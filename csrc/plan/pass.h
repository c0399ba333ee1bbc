/* A pass: one trip through memory, and one kernel on a GPU.
 *
 *     [before: loads, expressions] -> skeleton -> after: loads, expressions -> store
 *
 * A point pass has only `after`. Passes know no device, and borrow their nodes from the graph. */
#ifndef LC_PLAN_PASS_H
#define LC_PLAN_PASS_H

#include <string.h>

#include "graph/node.h"

/* The most images that a stage reads; each costs a GPU thread registers. */
#define LC_MAX_LOADS 12

typedef struct {
    lc_node *node; /* NULL where only the mapped coordinates are wanted */
    lc_map map;
    bool is_table;
} lc_load;

static inline bool lc_same_load(const lc_load *a, const lc_load *b)
{
    return a->node == b->node && a->is_table == b->is_table &&
           memcmp(&a->map, &b->map, sizeof a->map) == 0;
}

/* Inputs in `expr` are indices into `loads`. A load beside its image gives some value and never
 * faults; such values reach only pixels that are not stored. */
typedef struct {
    lc_expr expr;
    void *storage; /* of the expression */
    lc_type type;  /* of its outputs */
    int width, height;
    int load_count;
    lc_load loads[LC_MAX_LOADS];
} lc_stage;

/* Pixel (x, y) of `after` goes to (x0 + x, y0 + dy * y) of the target. */
typedef struct {
    int x0, y0, dy;
    bool clipped; /* other passes fill the rest of these rows */
} lc_placement;

typedef struct lc_pass {
    const lc_node *core; /* the skeleton's node, whose tables the pass reads too; or NULL */
    lc_stage before;
    lc_stage after; /* for u8 and u16, leaves the last rounding and saturation to the store */
    lc_node *target;
    lc_placement placement;
    lc_list steps; /* the nodes whose work it does, in no order */
} lc_pass;

/* What the planner and the back ends must know of a kind of skeleton. */
typedef struct {
    bool shifts; /* it runs `before` from columns that are not aligned */
    bool sealed; /* it stores for itself: nothing fuses after it, and `before` sizes its work */
    bool adds;   /* it adds into a target that starts as zeros */
} lc_skeleton_traits;

extern const lc_skeleton_traits lc_traits[LC_SKELETON_COUNT];

/* The other node that the pass writes, or NULL. */
static inline lc_node *lc_pass_side(const lc_pass *pass)
{
    return pass->core ? pass->core->side : NULL;
}

static inline lc_skeleton_kind lc_pass_kind(const lc_pass *pass)
{
    return pass->core ? (lc_skeleton_kind)pass->core->skeleton->kind : LC_SKELETON_POINT;
}

/* Calls visit(context, node, bytes) for each read of a node's pixels. */
void lc_pass_reads(const lc_pass *pass, void (*visit)(void *, lc_node *, size_t), void *context);

/* The bytes that it must read and write. */
size_t lc_pass_bytes(const lc_pass *pass);

/* Puts the names of its operations in `names`, in the order they were called, and returns how many
 * there are: at most steps.count. */
int lc_pass_ops(lc_pass *pass, const char **names);

/* Addresses for a back end, once the nodes have their blocks. */
lc_source lc_load_source(const lc_load *load);
/* A table of the skeleton; after the last comes its side, and then nothing. */
lc_source lc_table_source(const lc_pass *pass, int table);
lc_target lc_pass_target(const lc_pass *pass);

void lc_pass_free(lc_pass *pass);

#endif
