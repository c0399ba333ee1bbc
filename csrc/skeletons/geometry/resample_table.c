/* Measures the table that kernels/geometry/resample.h describes, and says how to fill it. */
#include "geometry/resample_table.h"
#include "skeletons/geometry/resample.h"

/* The most quads that the taps of a group can touch. They start up to 3 columns into a quad. At a
 * whole scale they move on by whole quads, so every group's start as far in as the first's. */
static int count_quads(const lc_axis_part *across)
{
    const lc_axis *axis = &across->axis;
    int into_quad = 3;
    if ((double)lc_axis_advance(axis, 1) * axis->result == axis->length &&
        axis->start == floor(axis->start))
        into_quad = ((int)lc_axis_edge(axis, across->first_result, -1) - across->first_input) & 3;
    return LC_DIV_UP(LC_MIN(into_quad + lc_axis_span(axis, 4), across->inputs), 4);
}

size_t lc_resample_measure(lc_resample *params, const lc_axis_part *down,
                           const lc_axis_part *across)
{
    params->shrinks = lc_axis_shrinks(&down->axis);
    params->held_rows = down->axis.filter_taps;
    params->sets = LC_ROUND_UP(2 * down->results, 4);
    params->records = params->sets + (params->shrinks ? down->inputs : down->results) *
                                         LC_SET_WORDS(params->held_rows);
    if (!across)
        return params->records;
    params->quads = count_quads(across);
    return params->records + (size_t)LC_DIV_UP(across->results, 4) * LC_RECORD_WORDS(params->quads);
}

void lc_resample_recipe(const lc_resample *params, const lc_axis_part *down,
                        const lc_axis_part *across, lc_table_recipe *recipe)
{
    lc_resample_numbers numbers = {.down = *down,
                                   .params = *params,
                                   .row_items = down->results +
                                                (params->shrinks ? params->held_rows - 1 : 0)};
    if (across)
        numbers.across = *across;
    *recipe =
        (lc_table_recipe){LC_ITEM_FILLER("geometry/resample_table.h", lc_fill_resample),
                          .items = numbers.row_items + LC_ROUND_UP(numbers.across.results, 4),
                          .item_weights = LC_MAX(lc_axis_span(&down->axis, 1), 2 * params->quads)};
    LC_SET_NUMBERS(recipe, numbers);
}
