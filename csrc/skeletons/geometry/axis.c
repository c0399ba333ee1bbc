#include "skeletons/geometry/axis.h"

lc_axis lc_make_axis(lc_resize_filter filter, int size, int result, double start, double length)
{
    int taps = filter == LC_LANCZOS ? 6 : filter == LC_BICUBIC ? 4 : filter == LC_BILINEAR ? 2 : 1;
    return (lc_axis){filter, size, result, taps, start, length};
}

/* Each result pixel has a weight, and so has each input pixel that the result shows. */
size_t lc_axis_least_weights(const lc_axis *axis)
{
    return axis->filter == LC_NEAREST ? 0 : (size_t)LC_MAX(axis->length, axis->result);
}

static double stretch(const lc_axis *axis)
{
    return LC_MAX(axis->length / axis->result, 1);
}

int lc_axis_taps(const lc_axis *axis)
{
    return (int)LC_MIN(ceil(axis->filter_taps * stretch(axis)) + 1, axis->size);
}

/* The most that floor(a + distance) can exceed floor(a), for coordinates in the input. Those have
 * rounding errors, of under 1e-7, unless every result pixel covers a whole number of input pixels
 * from a whole start. */
static int most_crossed(const lc_axis *axis, double distance)
{
    double scale = axis->length / axis->result;
    bool is_exact = scale == floor(scale) && axis->length == floor(axis->length) &&
                    axis->start == floor(axis->start);
    return (int)LC_MIN(ceil(is_exact || distance == 0 ? distance : distance + 1e-6), axis->size);
}

int lc_axis_advance(const lc_axis *axis, int steps)
{
    return most_crossed(axis, steps * axis->length / axis->result);
}

int lc_axis_span(const lc_axis *axis, int count)
{
    return lc_axis_shrinks(axis)
               ? lc_axis_advance(axis, count - 1 + axis->filter_taps)
               : LC_MIN(lc_axis_advance(axis, count - 1) + axis->filter_taps, axis->size);
}

void lc_axis_footprint(const lc_axis *axis, int index, int count, int *first, int *end)
{
    *first = lc_axis_first(axis, index);
    *end = lc_axis_end(axis, index + count - 1);
}

lc_rect lc_resize_footprint(const lc_axis *across, const lc_axis *down, lc_rect result)
{
    int left, right, top, bottom;
    lc_axis_footprint(across, result.x, result.width, &left, &right);
    lc_axis_footprint(down, result.y, result.height, &top, &bottom);
    return (lc_rect){left, top, right - left, bottom - top};
}

lc_axis_part lc_part_across(const lc_task *task, const lc_axis *axis)
{
    return (lc_axis_part){*axis, task->area.x, task->area.width, task->input_area.x,
                          task->input_area.width};
}

lc_axis_part lc_part_down(const lc_task *task, const lc_axis *axis)
{
    return (lc_axis_part){*axis, task->area.y, task->area.height, task->input_area.y,
                          task->input_area.height};
}
