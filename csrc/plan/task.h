/* A task: one image in the planner's input, and how it is to be computed. Lowering turns each node
 * of a graph into one or more tasks. They last only as long as their plan, so the planner and the
 * engine keep their working state here and not in the nodes. */
#ifndef LC_PLAN_TASK_H
#define LC_PLAN_TASK_H

#include "base/arena.h"
#include "graph/node.h"

typedef enum {
    LC_TASK_STORED,    /* the pixels of a stored node */
    LC_TASK_POINT,     /* as a node of kind LC_POINT */
    LC_TASK_VIEW,      /* as an LC_VIEW */
    LC_TASK_ASSEMBLY,  /* as an LC_ASSEMBLY */
    LC_TASK_SKELETON,  /* a skeleton run over the first input */
    LC_TASK_WORKSPACE, /* memory that only one skeleton uses, as its extra output */
} lc_task_kind;

typedef struct lc_task lc_task;
struct lc_pass;

struct lc_task {
    lc_task_kind kind;
    lc_shape shape; /* of the whole image */
    int number;     /* greater than that of each of its inputs */
    lc_task *older; /* the task with the number before */
    lc_node *node;  /* that it was lowered from */
    /* If it does the work of many nodes: those, ending with NULL. Else NULL. */
    const lc_node **parts;

    int input_count;
    int lookup_count; /* how many of the last inputs are lookup tables */
    lc_task **inputs;
    int readers;    /* how many times it is an input; one more for a result */
    bool is_result; /* its whole image is wanted in memory when the plan has run */
    /* Marks the point task that turns a skeleton's working values into an operation's result. A
     * reader fuses it only if it can fuse that skeleton too. Otherwise this task is stored, rather
     * than the skeleton's floats, which usually take more bytes. */
    bool ends_transform;

    union {
        lc_expr expr;
        lc_map map;
        lc_layout layout;
        struct {
            const struct lc_skeleton *skeleton;
            lc_border border; /* around the whole of the first input */
            /* The skeleton's own struct of numbers, which its kernel takes as an argument. */
            void *params;
            size_t params_size;
            /* If the params depend on the pass's stages; else NULL. Completes them, and sets
             * `table_source` if there is to be a table, which then depends on nothing else. False
             * if out of memory. */
            bool (*write_params)(const struct lc_pass *pass, lc_arena *arena);
            /* The stage before the skeleton makes all the inputs, side by side, and not only the
             * first. Those that are look-up tables become that stage's last loads instead. */
            bool joins_inputs;
            /* What its table of weights is made from, besides `params` and the sizes. */
            const void *table_source;
            size_t table_source_size;
            struct lc_table *table;
            /* A second image that the skeleton writes: a workspace, or a part of a later task. */
            lc_task *extra_output;
            size_t bytes_written; /* to both outputs together; set only with `extra_output` */
        };
    };

    /* The part that is computed, which is all of it unless only crops read it: see plan/crop.h. */
    lc_rect area;
    bool is_cropped;
    lc_rect input_area; /* of a skeleton: the part of its first input that `area` needs */

    /* Set while looking for results that can share a pass: see plan/joint.h. */
    bool is_joined; /* a newer result's pass stores it */
    bool is_needed_earlier;
    const lc_task *reached_by;

    /* Set while looking for skeletons to merge: see lower/siblings.h. If only point tasks read this
     * task, and all have one `stage_root`, it has that too; otherwise it is its own. From a root,
     * `next_sibling` leads through the skeletons that have that root, oldest first. */
    lc_task *stage_root, *next_sibling;

    /* Set by the planner. */
    bool is_wanted;                    /* some pass reads it from memory, or it is a result */
    const struct lc_pass *last_reader; /* its memory is freed after this; NULL for a result */
    size_t bytes_read;
    /* Why it is stored, and not fused with its reader: a clause for `explain`. The planner gives
     * one if lowering has not. */
    const char *why_cut;

    /* The memory for `area`, set while the plan runs. A stored task uses its node's memory, and has
     * a block here only for a copy of borrowed memory. */
    lc_block *block;
};

/* The tasks of one plan. */
typedef struct {
    lc_device *device;
    lc_arena arena;  /* holds them, and all else that the plan needs */
    lc_task *newest; /* a result, once lowering is done */
    int result_count;
    int shift_count; /* see lower/shifts/shifts.h */
} lc_tasks;

/* The shape in which a task lies in memory. */
static inline lc_shape lc_area_shape(const lc_task *task)
{
    return (lc_shape){task->area.width, task->area.height, task->shape.channels, task->shape.type};
}

static inline bool lc_needs_coordinates(const lc_task *task)
{
    for (int i = 0; task->kind == LC_TASK_POINT && i < task->expr.count; i++)
        if (task->expr.code[i].opcode == LC_X || task->expr.code[i].opcode == LC_Y)
            return true;
    return false;
}

static inline bool lc_task_is_crop(const lc_task *task)
{
    return task->kind == LC_TASK_VIEW && lc_map_is_crop(task->map);
}

#endif
