/* A pass: one trip through memory, and one kernel on a GPU.
 *
 *     step 0: stage -> skeleton -> step 1: stage -> skeleton -> ... -> `after` stage -> outputs
 *
 * A stage is per-pixel work: loads from memory, and expressions over those and over the result of
 * the skeleton before it. A pass of only per-pixel work has no steps. Passes know no back end. */
#ifndef LC_PLAN_PASS_H
#define LC_PLAN_PASS_H

#include <string.h>

#include "plan/skeleton.h"

/* The most images that a stage reads; each costs a GPU thread registers. */
#define LC_MAX_LOADS 12
#define LC_MAX_STEPS 2
#define LC_MAX_PASS_OUTPUTS LC_MAX_TARGETS

typedef struct {
    lc_task *image; /* NULL where only the mapped coordinates are wanted */
    lc_map map;     /* from the stage's pixels to those of the whole image */
    bool is_lookup;
    const char *why; /* the image is not computed in the stage: see lc_task's `why_cut` */
} lc_load;

static inline bool lc_same_load(const lc_load *a, const lc_load *b)
{
    return a->image == b->image && a->is_lookup == b->is_lookup &&
           memcmp(&a->map, &b->map, sizeof a->map) == 0;
}

/* In `expr`, an input's number is an index into `loads`. A kernel may load pixels just outside an
 * image. Those are garbage, but never fault, and affect only pixels that are not stored. */
typedef struct {
    lc_expr expr;
    lc_expr curves;         /* those that `expr` looks up: see expr/curves.h */
    lc_expr without_curves; /* gives the same as `expr`, but computes the curves at each pixel */
    lc_type type;           /* of its outputs */
    int width, height;
    int load_count;
    lc_load loads[LC_MAX_LOADS];
    int task_count;
    const lc_task **tasks; /* the tasks that it computes, and the skeleton before it */
} lc_stage;

/* Whether a stage gives one image unchanged, in its own type: the result of the skeleton before it,
 * or a load whose pixels are adjacent and in order. Its bytes can then be moved as they are. */
bool lc_stage_is_verbatim(const lc_stage *stage);

typedef struct {
    lc_stage before; /* makes the skeleton's input, rounded to its type as if it were stored */
    lc_task *task;   /* of kind LC_TASK_SKELETON */
} lc_step;

/* Pixel (x, y) of `after` goes to (x0 + x, y0 + dy * y) of the output's area. */
typedef struct {
    int x0, y0, dy;
    bool clipped; /* other passes fill the rest of these rows */
} lc_placement;

typedef struct lc_pass {
    int step_count;
    lc_step steps[LC_MAX_STEPS];
    lc_stage after; /* for u8 and u16, leaves the last rounding and saturation to the store */
    lc_placement placement;
    /* `after` is stored in the first. Any others are the extra outputs of skeletons. But in a
     * joint pass, which has no steps, each takes the next few channels of `after`. */
    int output_count;
    lc_task *outputs[LC_MAX_PASS_OUTPUTS];
} lc_pass;

/* The task of the last step; NULL in a pass with no steps. */
static inline const lc_task *lc_pass_last_task(const lc_pass *pass)
{
    return pass->step_count ? pass->steps[pass->step_count - 1].task : NULL;
}

/* Stands in for the skeleton of a pass that stores several results: see plan/joint.h. */
extern const lc_skeleton lc_skeleton_joint;

static inline bool lc_pass_is_joint(const lc_pass *pass)
{
    return pass->step_count == 0 && pass->output_count > 1;
}

/* The skeleton whose code runs the pass. */
static inline const lc_skeleton *lc_pass_skeleton(const lc_pass *pass)
{
    if (lc_pass_is_joint(pass))
        return &lc_skeleton_joint;
    return pass->step_count ? lc_pass_last_task(pass)->skeleton : &lc_skeleton_point;
}

/* The stage before the first skeleton; all zero in a pass with no steps. */
static inline const lc_stage *lc_pass_before(const lc_pass *pass)
{
    return &pass->steps[0].before;
}

/* The params of the first skeleton. */
static inline const void *lc_pass_params(const lc_pass *pass)
{
    return pass->steps[0].task->params;
}

/* The stage whose pixels are shared out among threads. */
static inline const lc_stage *lc_pass_work(const lc_pass *pass)
{
    return lc_pass_skeleton(pass)->stores_itself ? lc_pass_before(pass) : &pass->after;
}

/* The stages in order, for `index` from 0 to step_count. */
static inline const lc_stage *lc_pass_stage(const lc_pass *pass, int index)
{
    return index < pass->step_count ? &pass->steps[index].before : &pass->after;
}

/* One read of an image from memory. */
typedef struct {
    lc_task *image;
    size_t bytes;
} lc_read;

#define LC_MAX_READS ((LC_MAX_STEPS + 1) * LC_MAX_LOADS + LC_MAX_STEPS * LC_MAX_STEP_IMAGES)

/* Lists the pass's reads, and returns how many there are. An image may be read more than once. */
int lc_pass_reads(const lc_pass *pass, lc_read reads[LC_MAX_READS]);

size_t lc_pass_bytes_written(const lc_pass *pass);

/* The bytes that a pass must read and write. */
size_t lc_pass_bytes(const lc_pass *pass);

/* Why the pass ends where it does, as a clause. */
const char *lc_pass_reason(const lc_pass *pass);

/* The names of its operations in the order they were called, ending with NULL. The caller frees the
 * array; NULL if out of memory. */
const char **lc_pass_ops(const lc_pass *pass);

#endif
