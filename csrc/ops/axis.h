/* Which input pixels make each result pixel along one axis of a resize, and with what weights.
 * Pixel i covers i to i + 1, and shrinking stretches the filter by the scale, as in Pillow. */
#ifndef LC_OPS_AXIS_H
#define LC_OPS_AXIS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { LC_NEAREST, LC_BOX, LC_BILINEAR, LC_BICUBIC, LC_LANCZOS } lc_resize_filter;

typedef struct {
    lc_resize_filter filter;
    int size, result;     /* pixels before and after */
    double start, length; /* the part of the input that the result shows */
} lc_axis;

/* The filter's width before stretching: 1, 2, 4 or 6. */
int lc_filter_taps(lc_resize_filter filter);

static inline bool lc_axis_shrinks(const lc_axis *axis)
{
    return axis->length >= axis->result;
}

/* The most input pixels that make one result pixel. */
int lc_axis_taps(const lc_axis *axis);

/* The input pixels from *first to before *end make result pixel `index`. Neither ever falls as the
 * index rises. When shrinking, an input pixel is in at most lc_filter_taps such ranges. */
void lc_axis_reach(const lc_axis *axis, int index, int *first, int *end);

/* Their weights, which add up to 1. */
void lc_axis_weights(const lc_axis *axis, int index, int first, int end, double *weights);

#endif
