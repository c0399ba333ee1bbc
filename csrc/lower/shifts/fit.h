/* A fitting: a window's draft that grows a task at a time, until it no longer fits in a kernel. */
#ifndef LC_LOWER_SHIFTS_FIT_H
#define LC_LOWER_SHIFTS_FIT_H

#include "lower/shifts/members.h"

/* Each array has room for what the task that passes its limit adds. */
typedef struct {
    lc_gathering *g;
    lc_item *items; /* the caller frees these two */
    const lc_task **tasks;
    int item_count, capacity;

    int source_count, source_channels, lookup_count;
    lc_task *sources[LC_WINDOW_SOURCES + LC_ITEM_INPUTS];
    lc_task *lookups[LC_WINDOW_LOOKUPS + LC_ITEM_INPUTS];
    struct {
        int planes;
        lc_offset reach; /* of the shifts that read it directly */
    } of_source[LC_WINDOW_SOURCES + LC_ITEM_INPUTS];

    int cost, level, shift_count;
    int computed_planes;
    lc_offset steps[LC_WINDOW_LEVELS + 2]; /* how far the shifts of each level reach */
    bool wraps_source, wraps_computed;
} lc_fitting;

/* Empties a fitting, which starts as all zero but for `g`. */
void lc_fitting_clear(lc_fitting *f);

/* Adds a placed task, whose placed inputs must each be in the fitting or stored. False if out of
 * memory. */
bool lc_fitting_add(lc_fitting *f, const lc_task *task);

/* NULL if it all fits in one kernel and within `most_cost`, as any one task does; else why not. */
const char *lc_fitting_problem(const lc_fitting *f, int most_cost);

/* Makes `task` the window that gives these `results` of the fitting side by side, in place of what
 * it was. False if out of memory. */
bool lc_fitting_finish(const lc_fitting *f, lc_task *const *results, int count, lc_task *task);

#endif
