/* Choosing the nodes that one stage takes in, and writing them as one program. */
#ifndef LC_PLAN_REGION_H
#define LC_PLAN_REGION_H

#include "plan/pass.h"

typedef enum {
    LC_PENDING, /* not decided yet */
    LC_LOADED,  /* read from memory */
    LC_INLINED, /* computed in this stage */
    LC_IS_CORE, /* the result of this pass's skeleton */
} lc_role;

/* One way in which a stage reaches a node. The same node through two maps is two uses. */
typedef struct {
    lc_load load;
    lc_role role;
    int sole_readers; /* reads of it, pixel for pixel, by nodes that nothing outside reads */
    int links;        /* where the uses of its inputs are listed, if inlined */
    lc_value values[LC_MAX_CHANNELS];
} lc_use;

/* Every use and link costs at least an instruction, so the budget for those bounds both. */
typedef struct {
    int use_count, link_count, root_count;
    int code, loads; /* what the stage would cost if every pending use were loaded */
    int roots[2];
    lc_use uses[LC_MAX_CODE];
    int links[LC_MAX_CODE];
} lc_region;

typedef struct {
    lc_node *roots[2]; /* the second is NULL unless two images' columns are interleaved */
    lc_node *target;   /* of the pass, which is wanted but not loaded; NULL for `before` */
    bool fuse;         /* else nothing but the target is taken in */
    bool with_core;    /* it may take in a skeleton */
    bool shifted;      /* it is run from columns that are not aligned */
} lc_region_request;

/* Needs the `readers` and `wanted` of a walk over the graph. */
void lc_region_grow(lc_region *region, const lc_region_request *request);

/* Fills `stage`, one of those of `pass`, and adds to the pass's steps and core. False without
 * memory. */
bool lc_region_lower(lc_region *region, lc_pass *pass, lc_stage *stage);

#endif
