/* A window's draft: the tasks that one pass is to compute, before they are written as a program.
 * lower/shifts makes drafts, within the limits of window/program.h. */
#ifndef LC_WINDOW_DRAFT_H
#define LC_WINDOW_DRAFT_H

#include "window/program.h"

/* Of a task of lc_skeleton_window: the most inputs that `before` joins, and the most look-up tables
 * after those. */
#define LC_WINDOW_SOURCES LC_MAX_PASS_OUTPUTS
#define LC_WINDOW_LOOKUPS (LC_MAX_LOADS - LC_WINDOW_SOURCES)
/* The most inputs of a point task in a window, its look-up tables included. */
#define LC_ITEM_INPUTS 4
/* The most instructions and taps in a draft, times its levels, since every level may hold a copy of
 * each, and an lc_value must be able to name them all. */
#define LC_WINDOW_SIZE 64000

typedef enum { LC_ITEM_SOURCE, LC_ITEM_SHIFT, LC_ITEM_POINT } lc_item_kind;

/* One image in a window. */
typedef struct {
    lc_item_kind kind;
    lc_type type;
    int channels;
    int level; /* the first that can compute it */
    /* Earlier items; but for a look-up table, its number among the window's tables. */
    int inputs[LC_ITEM_INPUTS];
    int image_count; /* how many of the inputs are items */
    int first_shift; /* the first item that shifts this one; 0 if none does */
    int next_shift;  /* of a shift: the next that shifts the same item with a new border, or 0 */
    int border_of;   /* of a shift: the first that shifts the same item with the same border */
    union {
        int first_output; /* of a source: the output of `before` that is its first channel */
        lc_expr expr;
        struct {
            lc_offset offset;
            lc_border border;
        };
    };
} lc_item;

typedef struct {
    lc_window_program program; /* first, so that the task's params are the program too */
    const lc_item *items;
    int item_count;
    int size;        /* see LC_WINDOW_SIZE */
    lc_offset reach; /* no pixel depends on any further away */
    int result_count;
    int results[LC_MAX_CHANNELS]; /* the items whose channels, side by side, are the result */
} lc_window_draft;

/* Writes the program of a pass whose step has a draft for its params, and whose stages are done.
 * Gives the step's task a table_source if it needs a table. False if out of memory. */
bool lc_write_window(const lc_pass *pass, lc_arena *arena);

#endif
