/* What the host works out about one axis of a resize, each in constant time. The axis itself, and
 * its weights, are in kernels/geometry/axis.h. */
#ifndef LC_SKELETONS_GEOMETRY_AXIS_H
#define LC_SKELETONS_GEOMETRY_AXIS_H

#include "geometry/axis.h"
#include "plan/task.h"

lc_axis lc_make_axis(lc_resize_filter filter, int size, int result, double start, double length);

/* The most input pixels that make one result pixel, by a rule that chooses a resize's arithmetic
 * and so must not change. It can be one more than lc_axis_span gives. */
int lc_axis_taps(const lc_axis *axis);

/* The most that the first tap can move on from one result pixel to the `steps`-th after it. */
int lc_axis_advance(const lc_axis *axis, int steps);

/* The most input pixels that make `count` adjacent result pixels. */
int lc_axis_span(const lc_axis *axis, int count);

/* The fewest weights that a table for the whole axis can have. */
size_t lc_axis_least_weights(const lc_axis *axis);

/* The input pixels that make `count` result pixels from `index` on: from *first to before *end. */
void lc_axis_footprint(const lc_axis *axis, int index, int count, int *first, int *end);

/* The same along both axes. */
lc_rect lc_resize_footprint(const lc_axis *across, const lc_axis *down, lc_rect result);

/* The parts of a horizontal and of a vertical axis that a task computes. */
lc_axis_part lc_part_across(const lc_task *task, const lc_axis *axis);
lc_axis_part lc_part_down(const lc_task *task, const lc_axis *axis);

#endif
