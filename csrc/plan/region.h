/* A region: the tasks that one stage computes in registers, and those that it loads from memory. */
#ifndef LC_PLAN_REGION_H
#define LC_PLAN_REGION_H

#include "plan/pass.h"

typedef enum {
    LC_PENDING,       /* not decided yet */
    LC_LOADED,        /* read from memory */
    LC_INLINED,       /* computed in this stage */
    LC_FROM_SKELETON, /* handed over by the skeleton before this stage */
} lc_role;

/* One way in which a stage reaches a task. The same task through two maps is two uses. */
typedef struct {
    lc_load load;
    lc_role role;
    bool did_not_fit; /* it is loaded only because the stage has no room for it */
    /* How many of the task's readers read it pixel for pixel through this use, and are themselves
     * private to this stage. If all its readers do, the task is private too: nothing outside the
     * stage needs it. */
    int private_readers;
    int links; /* if inlined: the index in the region's `links` where its inputs' uses start */
    lc_value values[LC_MAX_CHANNELS];
} lc_use;

/* Every use and every link is charged at least one instruction, so LC_MAX_CODE
 * bounds both arrays. */
typedef struct {
    int use_count, link_count, root_count;
    int code, loads;    /* what the stage would cost if every pending use were loaded */
    lc_task *skeleton;  /* the one whose result the stage reads directly, or NULL */
    bool shares_kernel; /* so a small stage gets no curves; the planner sets this once */
    int roots[LC_MAX_PASS_OUTPUTS];
    lc_use uses[LC_MAX_CODE];
    int links[LC_MAX_CODE];
} lc_region;

typedef struct {
    /* The list ends at the first NULL. Unless `is_joint`, there is a second only if two images'
     * columns are interleaved, or before a task that `joins_inputs`. */
    lc_task *roots[LC_MAX_PASS_OUTPUTS];
    lc_rect area;         /* the part of the roots that the stage makes */
    bool is_cropped;      /* `area` may be less than the whole */
    lc_task *output;      /* for a pass's last stage, the task that it stores; else NULL */
    bool fuse;            /* if false, every task but `output` is loaded */
    bool with_skeleton;   /* the stage may read one skeleton's result directly */
    bool unaligned;       /* the stage is run from columns that are not aligned */
    bool is_joint;        /* each root is an output, and may be a row or column less than `area` */
    bool ignores_results; /* it computes other results again, as if they were not stored */
} lc_region_request;

/* Whether the stage's pass stores the task. */
static inline bool lc_is_output(const lc_region_request *request, const lc_task *task)
{
    for (int i = 1; request->is_joint && i < LC_MAX_PASS_OUTPUTS; i++)
        if (request->roots[i] == task)
            return true;
    return task == request->output;
}

/* Gives a role to each task that the stage reaches. */
void lc_region_grow(lc_region *region, const lc_region_request *request);

/* Writes a grown region as one program, in `stage`. False if out of memory. */
bool lc_region_write(lc_region *region, const lc_region_request *request, lc_arena *arena,
                     lc_stage *stage);

#endif
