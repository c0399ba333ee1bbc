/* Measures the table that kernels/geometry/resample.h describes, and says how to fill it. */
#include "geometry/resample_table.h"
#include "skeletons/geometry/axis.h"
#include "skeletons/geometry/resample.h"

enum { MAX_TILE = 512 };

/* The most groups (four aligned input columns) that the taps of a result column can touch. The taps
 * start up to 3 columns into a group. If they always move on by whole groups, they start as far in
 * as those of any one column do. */
static int count_groups(const lc_axis_part *across)
{
    const lc_axis *axis = &across->axis;
    int advance = lc_axis_advance(axis, 1), into_group = 3;
    if (advance % 4 == 0 && (double)advance * axis->result == axis->length &&
        axis->start == floor(axis->start))
        into_group = ((int)lc_axis_edge(axis, 0, -1) - across->first_input) & 3;
    return LC_MIN(LC_DIV_UP(into_group + lc_axis_span(axis, 1), 4), LC_DIV_UP(across->inputs, 4));
}

/* Sets `tile` to the most columns that fit both a span and the device's shared memory. With
 * `stores_vectors` it is a multiple of 32, so that every tile's stores are aligned. The narrowest
 * tile always fits: it takes under 36 KiB, and no card has less than 48. */
static void choose_tile(lc_task *task, const lc_axis *axis, const lc_limits *limits)
{
    lc_resample *params = task->params;
    int channels = task->shape.channels, multiple = params->stores_vectors ? 32 : 1;
    /* How far the first tap may move on within a tile, if the tile starts late in a run. */
    int room = LC_RESAMPLE_SPAN(channels) - 4 * params->groups - (LC_RESAMPLE_RUN(channels) - 4);
    int in_span = (int)LC_MIN(room * (double)axis->result / axis->length + 1, MAX_TILE);
    in_span -= lc_axis_advance(axis, in_span - 1) > room;
    params->tile = 0;
    int in_shared = (limits->shared_bytes - lc_resample_most_shared(task)) /
                    (16 * LC_RESAMPLE_RECORD(params->groups));
    params->tile = LC_MAX(LC_MIN(in_span, in_shared) / multiple, 1) * multiple;
}

size_t lc_resample_measure(lc_task *task, const lc_limits *limits)
{
    const lc_axis *axes = task->table_source;
    lc_axis_part across = lc_part_across(task, &axes[0]), down = lc_part_down(task, &axes[1]);
    lc_resample *params = task->params;
    params->shrinks = lc_axis_shrinks(&down.axis);
    params->held_rows = down.axis.filter_taps;
    params->rows_per_row = (float)(down.axis.length / down.axis.result);
    params->groups = count_groups(&across);
    params->stores_vectors = 2 * across.axis.result > across.axis.length;
    params->starts =
        4 * down.results + LC_MAX(down.inputs, down.results) * LC_ROUND_UP(params->held_rows, 4);
    params->across = params->starts + LC_ROUND_UP(across.results, 4);
    choose_tile(task, &across.axis, limits);
    return params->across + (size_t)4 * params->groups * across.results;
}

void lc_resample_recipe(const lc_task *task, lc_table_recipe *recipe)
{
    const lc_axis *axes = task->table_source;
    lc_resample_numbers numbers = {lc_part_across(task, &axes[0]), lc_part_down(task, &axes[1]),
                                   *(const lc_resample *)task->params};
    *recipe = (lc_table_recipe){
        LC_ITEM_FILLER("geometry/resample_table.h", lc_fill_resample),
        .items = task->area.height + task->area.width,
        .item_weights = LC_MAX(lc_axis_span(&axes[0], 1), lc_axis_span(&axes[1], 1)),
        /* With fewer result rows than places in a set of weights, some places have no owner. */
        .starts_as_zeros = task->area.height < numbers.params.held_rows};
    LC_SET_NUMBERS(recipe, numbers);
}
