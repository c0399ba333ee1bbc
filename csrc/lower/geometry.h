/* The transforms that move pixels. The node of each holds one of these structs as its `definition`.
 * The result's size and type are the node's. A border's value is in the input's type. */
#ifndef LC_LOWER_GEOMETRY_H
#define LC_LOWER_GEOMETRY_H

#include "geometry/gather.h"
#include "lower/lower.h"
#include "skeletons/geometry/axis.h"

/* The input at (left, top), inside its border. */
typedef struct {
    lc_border border;
    int left, top;
} lc_padding;

/* A part of the input, scaled to the node's size. */
typedef struct {
    lc_axis across, down;
    bool by_alpha; /* the last channel weights the others */
} lc_resize;

/* The input sampled at computed coordinates. With LC_REMAP, the node's second and third inputs hold
 * those. Nearest-pixel sampling copies pixels unchanged, so it ignores `by_alpha`. */
typedef struct {
    lc_border border;
    lc_sampling sampling;
    bool by_alpha;
} lc_warp;

/* A transpose has no definition. */
extern const lc_transform lc_transform_padding, lc_transform_transpose, lc_transform_resize,
    lc_transform_warp;

/* A padding that keeps the size. Several may become one window: see lower/shifts/shifts.h. */
extern const lc_transform lc_transform_shift;

/* For the lowering of a resize. */
lc_task *lc_add_transpose(const lc_lowering *lowering, lc_task *input);
lc_task *lc_add_warp(const lc_lowering *lowering, const lc_warp *warp);

#endif
