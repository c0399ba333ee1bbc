/* Lays a resize's weights out as kernels/geometry/resample.h describes. */
#include "skeletons/geometry/axis.h"
#include "skeletons/geometry/resample.h"

enum { MAX_TILE = 512 };

static lc_axis_part part_across(const lc_task *task)
{
    return (lc_axis_part){task->table_source, task->area.x, task->area.width, task->input_area.x,
                          task->input_area.width};
}

static lc_axis_part part_down(const lc_task *task)
{
    return (lc_axis_part){(const lc_axis *)task->table_source + 1, task->area.y, task->area.height,
                          task->input_area.y, task->input_area.height};
}

/* The most groups (four aligned input columns) that the taps of any result column touch. */
static int count_groups(const lc_axis_part *across)
{
    int groups = 1;
    for (int x = 0; x < across->results; x++) {
        lc_tap_range range = lc_axis_tap_range(across, x);
        groups = LC_MAX(groups, LC_DIV_UP(range.end, 4) - range.first / 4);
    }
    return groups;
}

static int start_of(const lc_axis_part *across, int x)
{
    return lc_axis_tap_range(across, x).first / 4 * 4;
}

/* Whether the taps of each tile lie in one span. */
static bool tiles_fit(const lc_axis_part *across, const lc_resample *params, int channels)
{
    int run = LC_RESAMPLE_RUN(channels), width = across->results;
    for (int left = 0; left < width; left += params->tile) {
        int end = start_of(across, LC_MIN(left + params->tile, width) - 1) + 4 * params->groups;
        if (end - start_of(across, left) / run * run > LC_RESAMPLE_SPAN(channels))
            return false;
    }
    return true;
}

/* Sets `tile` to the most columns that fit both a span and the device's shared memory. With
 * `stores_vectors` it is a multiple of 32, so that every tile's stores are aligned. The narrowest
 * tile always fits: it takes under 36 KiB, and no card has less than 48. */
static void choose_tile(lc_task *task, const lc_axis_part *across, const lc_limits *limits)
{
    lc_resample *params = task->params;
    const lc_axis *axis = across->axis;
    int channels = task->shape.channels, multiple = params->stores_vectors ? 32 : 1;
    double in_span = LC_RESAMPLE_SPAN(channels) * (double)axis->result / axis->length + 1;
    params->tile = (int)LC_MIN(in_span, MAX_TILE) / multiple * multiple;
    while (params->tile > multiple && (lc_resample_most_shared(task) > limits->shared_bytes ||
                                       !tiles_fit(across, params, channels)))
        params->tile -= multiple;
}

size_t lc_resample_measure(lc_task *task, const lc_limits *limits)
{
    lc_axis_part across = part_across(task), down = part_down(task);
    lc_resample *params = task->params;
    params->shrinks = lc_axis_shrinks(down.axis);
    params->held_rows = down.axis->filter_taps;
    params->rows_per_row = (float)(down.axis->length / down.axis->result);
    params->groups = count_groups(&across);
    params->stores_vectors = 2 * across.axis->result > across.axis->length;
    params->starts =
        4 * down.results + LC_MAX(down.inputs, down.results) * LC_ROUND_UP(params->held_rows, 4);
    params->across = params->starts + LC_ROUND_UP(across.results, 4);
    choose_tile(task, &across, limits);
    return params->across + (size_t)4 * params->groups * across.results;
}

static lc_tap_range find_weights(const lc_axis_part *part, int index,
                                 float weights[LC_RESAMPLE_MAX_TAPS])
{
    double exact[LC_RESAMPLE_MAX_TAPS];
    lc_tap_range range = lc_axis_tap_range(part, index);
    lc_axis_weights(part, index, range, LC_SUM, exact, weights);
    return range;
}

static void lay_out_down(const lc_axis_part *down, const lc_resample *params, void *table)
{
    lc_tap_range *ranges = table;
    int stride = LC_ROUND_UP(params->held_rows, 4), start = 4 * down->results;
    float weights[LC_RESAMPLE_MAX_TAPS];
    for (int y = 0, oldest = 0; y < down->results; y++) {
        lc_tap_range *range = &ranges[y];
        *range = find_weights(down, y, weights);
        while (ranges[oldest].end <= range->first)
            oldest++;
        range->oldest = oldest;
        range->weights = start + (params->shrinks ? range->first : y) * stride;
        for (int i = 0; i < range->end - range->first; i++) {
            int at = range->weights + (params->shrinks ? i * stride + y % params->held_rows : i);
            ((float *)table)[at] = weights[i];
        }
    }
}

static void lay_out_across(const lc_axis_part *across, const lc_resample *params, void *table)
{
    float weights[LC_RESAMPLE_MAX_TAPS], *groups = (float *)table + params->across;
    for (int x = 0; x < across->results; x++) {
        lc_tap_range range = find_weights(across, x, weights);
        ((int *)table)[params->starts + x] = range.first / 4 * 4;
        for (int i = 0, tap = range.first % 4; i < range.end - range.first; i++, tap++)
            groups[4 * (tap / 4 * across->results + x) + tap % 4] = weights[i];
    }
}

bool lc_resample_fill(const lc_task *task, void *words)
{
    lc_axis_part across = part_across(task), down = part_down(task);
    lay_out_down(&down, task->params, words);
    lay_out_across(&across, task->params, words);
    return true;
}
