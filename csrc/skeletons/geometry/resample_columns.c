/* A resize of the height alone, with any number of taps. It is the `columns` skeleton with another
 * table, whose table_source is an lc_axis. */
#include "geometry/resample_columns.h"
#include "skeletons/filters/filters.h"
#include "skeletons/geometry/axis.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    int top, bottom;
    lc_axis_footprint(task->table_source, result.y, result.height, &top, &bottom);
    return (lc_rect){result.x, top, result.width, bottom - top};
}

/* The most input rows that a group of result rows reads. */
static int group_rows(const lc_task *task)
{
    int span = lc_axis_span(task->table_source, LC_MIN(LC_TAP_GROUP, task->area.height));
    return LC_MIN(span, task->input_area.height);
}

static size_t measure_table(lc_task *task, const lc_limits *limits)
{
    (void)limits;
    return LC_DIV_UP(task->area.height, LC_TAP_GROUP) *
           (4 + (size_t)group_rows(task) * LC_TAP_GROUP);
}

static void table_recipe(const lc_task *task, lc_table_recipe *recipe)
{
    lc_resample_columns_numbers numbers = {lc_part_down(task, task->table_source), group_rows(task),
                                           ((const lc_window *)task->params)->combine};
    *recipe = (lc_table_recipe){
        LC_ITEM_FILLER("geometry/resample_columns.h", lc_fill_resample_columns),
        .items = task->area.height, .item_weights = lc_axis_span(task->table_source, 1),
        .starts_as_zeros = true};
    LC_SET_NUMBERS(recipe, numbers);
}

const lc_skeleton lc_skeleton_resample_columns = {
    .footprint = footprint,
    .measure_table = measure_table,
    .table_recipe = table_recipe,
    .cuda = &lc_cuda_columns,
    .cpu = &lc_cpu_columns,
};
