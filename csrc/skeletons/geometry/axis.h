/* Which input pixels make each result pixel along one axis of a resize, and with what weights.
 * Pixel i covers i to i + 1, and shrinking stretches the filter by the scale, as in Pillow. */
#ifndef LC_SKELETONS_GEOMETRY_AXIS_H
#define LC_SKELETONS_GEOMETRY_AXIS_H

#include <stdbool.h>
#include <stddef.h>

#include "filters/filter.h"

typedef enum { LC_NEAREST, LC_BOX, LC_BILINEAR, LC_BICUBIC, LC_LANCZOS } lc_resize_filter;

/* This struct is part of a table's key, which is compared as bytes, so it must have no padding. */
typedef struct {
    int filter;           /* an lc_resize_filter */
    int size, result;     /* pixels before and after */
    int filter_taps;      /* the filter's width before stretching: 1, 2, 4 or 6 */
    double start, length; /* the part of the input that the result shows */
} lc_axis;

lc_axis lc_make_axis(lc_resize_filter filter, int size, int result, double start, double length);

static inline bool lc_axis_shrinks(const lc_axis *axis)
{
    return axis->length >= axis->result;
}

/* The most input pixels that make one result pixel. */
int lc_axis_taps(const lc_axis *axis);

/* The fewest weights that a table for the whole axis can have. */
size_t lc_axis_least_weights(const lc_axis *axis);

/* The input pixels that make `count` result pixels from `index` on: from *first to before *end. */
void lc_axis_footprint(const lc_axis *axis, int index, int count, int *first, int *end);

/* The part of an axis that a task computes. Indices count from the start of the part, in the result
 * and in the input. */
typedef struct {
    const lc_axis *axis;
    int first_result, results;
    int first_input, inputs;
} lc_axis_part;

/* The input pixels that make result pixel `index`; only `first` and `end` are set.
 * Neither ever falls as the index rises. When shrinking, an input pixel is in at most
 * filter_taps such ranges. */
lc_tap_range lc_axis_tap_range(const lc_axis_part *part, int index);

/* Fills `weights` for the `range` of result pixel `index`; they add up to 1. `exact` is scratch
 * memory for as many doubles. */
void lc_axis_weights(const lc_axis_part *part, int index, lc_tap_range range, lc_combine combine,
                     double *exact, float *weights);

#endif
