/* A resize of the height alone, with any number of taps. It is the `columns` skeleton with another
 * table, whose table_source is an lc_axis. */
#include "skeletons/filters/filters.h"
#include "skeletons/geometry/axis.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    int top, bottom;
    lc_axis_footprint(task->table_source, result.y, result.height, &top, &bottom);
    return (lc_rect){result.x, top, result.width, bottom - top};
}

static lc_axis_part part_of(const lc_task *task)
{
    return (lc_axis_part){task->table_source, task->area.y, task->area.height, task->input_area.y,
                          task->input_area.height};
}

/* The input rows that the group of result rows from `top` reads. */
static lc_tap_range group_range(const lc_axis_part *part, int top)
{
    int last = LC_MIN(top + LC_TAP_GROUP, part->results) - 1;
    return (lc_tap_range){lc_axis_tap_range(part, top).first, lc_axis_tap_range(part, last).end};
}

static size_t measure_table(lc_task *task, const lc_limits *limits)
{
    (void)limits;
    lc_axis_part part = part_of(task);
    size_t words = 0;
    for (int top = 0; top < part.results; top += LC_TAP_GROUP) {
        lc_tap_range group = group_range(&part, top);
        words += 4 + (size_t)(group.end - group.first) * LC_TAP_GROUP;
    }
    return words;
}

/* Writes the table. `exact` and `weights` are scratch memory for one result row's weights. */
static void lay_out(const lc_axis_part *part, lc_combine combine, void *table, double *exact,
                    float *weights)
{
    int at = 4 * LC_DIV_UP(part->results, LC_TAP_GROUP);
    for (int top = 0; top < part->results; top += LC_TAP_GROUP) {
        lc_tap_range group = group_range(part, top);
        group.weights = at;
        ((lc_tap_range *)table)[top / LC_TAP_GROUP] = group;
        for (int y = top; y < LC_MIN(top + LC_TAP_GROUP, part->results); y++) {
            lc_tap_range range = lc_axis_tap_range(part, y);
            lc_axis_weights(part, y, range, combine, exact, weights);
            for (int i = range.first; i < range.end; i++)
                ((float *)table)[at + (i - group.first) * LC_TAP_GROUP + y - top] =
                    weights[i - range.first];
        }
        at += (group.end - group.first) * LC_TAP_GROUP;
    }
}

static bool fill_table(const lc_task *task, void *words)
{
    lc_axis_part part = part_of(task);
    size_t taps = lc_axis_taps(part.axis);
    double *exact = malloc(taps * (sizeof(double) + sizeof(float)));
    if (!exact)
        return false;
    lay_out(&part, ((const lc_window *)task->params)->combine, words, exact,
            (float *)(exact + taps));
    free(exact);
    return true;
}

const lc_skeleton lc_skeleton_resample_columns = {
    .footprint = footprint,
    .measure_table = measure_table,
    .fill_table = fill_table,
    .cuda = &lc_cuda_columns,
    .cpu = &lc_cpu_columns,
};
