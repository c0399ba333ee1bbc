/* What the files of this folder know of each task. */
#ifndef LC_LOWER_SHIFTS_MEMBERS_H
#define LC_LOWER_SHIFTS_MEMBERS_H

#include "geometry/pad.h"
#include "lower/shifts/shifts.h"
#include "window/draft.h"

/* The most that a repeated task may cost, with the repeated tasks that it reads. */
#define LC_MOST_REPEATED 160
/* Computed planes are worked out again in the halo of every tile. If they reach further than this,
 * a trip through memory costs less. */
#define LC_MOST_COMPUTED_REACH 8

typedef enum {
    LC_OUTSIDE, /* a window that needs it gets it from the stage before */
    /* A shift, or a little work on an image that the window has anyway. Each window that needs it
     * does it again, just before its first use. */
    LC_REPEATED,
    LC_PLACED, /* it depends on a shift, and has one place in the order of its root's work */
} lc_membership;

typedef struct {
    lc_membership membership;
    bool is_shift, is_shifted; /* the latter: a shift reads it */
    bool depends_on_shift;
    bool is_pattern; /* it is made of coordinates and numbers alone */
    bool is_root;    /* it is stored for its readers, so other roots' windows take it as an input */
    int cost;        /* of all the work that computing it again would take; this saturates */
    const lc_task *base; /* of a repeated point task: the one image that it comes from, or NULL */

    int read_reach; /* the furthest offset of the shifts that read it */
    /* How many shifts too far for a tile it is, or is point work on, up to 2; and one of them. */
    int far_shifts;
    lc_task *far_shift;

    const lc_task *owner;   /* the root that needs it, or the task itself if several do */
    const lc_task *seen_by; /* the last root whose work was found to include it */
    int place, last_read;   /* in the order of that work: its own place, and its last reader's */
    lc_task *stored_in;     /* if a cut comes between the two: the window that makes it */
    int first_channel;      /* in that window's result */

    int fitting, item; /* the last fitting to take it in, and its item there */
} lc_member;

typedef struct {
    lc_tasks *tasks;
    lc_member *members; /* by the numbers that the tasks had before gathering */
    int fittings;       /* so far */
} lc_gathering;

static inline lc_member *lc_member_of(const lc_gathering *g, const lc_task *task)
{
    return &g->members[task->number];
}

/* The task's inputs that are not look-up tables. */
static inline int lc_image_count(const lc_task *task)
{
    return task->input_count - task->lookup_count;
}

static inline lc_offset lc_offset_of(const lc_task *shift)
{
    const lc_margin *margin = shift->params;
    return (lc_offset){-margin->left, -margin->top};
}

/* The placed task that input k of `task` is, or is a shift of; NULL if it is neither, or is another
 * root. */
static inline lc_task *lc_placed_input(const lc_gathering *g, const lc_task *task, int k)
{
    lc_task *input = task->inputs[k];
    const lc_member *member = lc_member_of(g, input);
    if (member->is_shift && member->membership == LC_REPEATED)
        member = lc_member_of(g, input = input->inputs[0]);
    return member->membership == LC_PLACED && !member->is_root ? input : NULL;
}

/* What a member adds to a kernel, in halves of a simple instruction. */
int lc_member_cost(const lc_task *task);

/* Turns the last of `work` into a window, with as many more before it as it takes to do them all.
 * They are the placed tasks of one root, in order. False if out of memory. */
bool lc_cut_into_windows(lc_gathering *g, lc_task *const *work, int count);

#endif
