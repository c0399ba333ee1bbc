/* A skeleton is a hand-written algorithm in which a pixel depends on pixels elsewhere, with a stage
 * of generated per-pixel code before it and another after it. This descriptor is all that the rest
 * of the engine knows of one. They are defined in csrc/skeletons. */
#ifndef LC_PLAN_SKELETON_H
#define LC_PLAN_SKELETON_H

#include "plan/task.h"

typedef struct lc_skeleton {
    /* It reads its input from any column, not only from multiples of a thread's run of pixels. */
    bool reads_unaligned;
    /* It writes its outputs with its own code, so nothing fuses after it. Its work is divided among
     * threads by the size of its input, not of its result. */
    bool stores_itself;
    /* It adds into an output that the back end first fills with zeros. */
    bool accumulates;
    /* Nothing fuses before it: it finds its input in memory. An algorithm that sweeps a whole
     * image several times sets this and `stores_itself`, and uses a workspace and several
     * phases: see examples/skeleton. */
    bool reads_stored_input;

    /* The input pixels that a part of the result depends on. The rectangle may reach into the
     * border. NULL if the skeleton can only compute its whole result. */
    lc_rect (*footprint)(const lc_task *task, lc_rect result);

    /* If its extra output is a workspace whose size follows its areas: that size. Else NULL. */
    lc_shape (*workspace_shape)(const lc_task *task);

    /* For a skeleton with a table of weights. The first completes task->params to suit the task's
     * area and the device, and returns how many 32-bit words the table needs. The second fills
     * those, which start as zeros; false if out of memory. Their results are cached, so they must
     * read only the task's params, table_source, areas and channels, and the limits. */
    size_t (*measure_table)(lc_task *task, const lc_limits *limits);
    bool (*fill_table)(const lc_task *task, void *words);
    /* In place of `fill_table`: says how the device fills the table for itself. It and
     * `measure_table` then take constant time, so a new size costs the host almost nothing. */
    void (*table_recipe)(const lc_task *task, lc_table_recipe *recipe);
    /* The table stays the same if the task's two areas move together. */
    bool table_ignores_position;

    /* For a skeleton that can take its input straight from another skeleton; else NULL. `pass` is a
     * proposal whose last step is this skeleton. Returns whether it can run that pass, and is
     * likely to be faster than with two passes. */
    bool (*accepts_steps)(const struct lc_pass *pass, const lc_limits *limits);

    /* For a skeleton with a footprint that can treat each channel differently; else NULL. Returns
     * whether one task can do the work of all the `siblings` with the same arithmetic, and is
     * likely to be faster: see lower/siblings.h. They have the same sizes, types and border mode.
     * `merged` has the channels of them all, in order. This sets its params and table_source, with
     * their sizes, to new memory from tasks->arena; without that memory it returns false. */
    bool (*merge)(const lc_task *const *siblings, int count, lc_tasks *tasks, lc_task *merged);

    /* How it runs on each back end: see cuda/config.h and cpu/job.h. Each points to an entry for
     * every phase. A phase starts when the one before has ended; on a GPU it is one launch. */
    int extra_phases; /* after the first */
    const struct lc_cuda_skeleton *cuda;
    const struct lc_cpu_skeleton *cpu;
} lc_skeleton;

/* Stands in for the skeleton of a pass that has only per-pixel work. */
extern const lc_skeleton lc_skeleton_point;

#endif
