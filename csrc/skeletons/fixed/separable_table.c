/* Lays the weights of a u8 blur or resize out as kernels/fixed/separable.h describes. */
#include "fixed/resize_table.h"
#include "skeletons/fixed/separable.h"
#include "skeletons/geometry/axis.h"

static bool is_for_cpu(const lc_task *task)
{
    return task->node->device->is_host;
}

/* Places one axis at word `at` of the table, and returns the word after it. */
static size_t place_axis(const lc_task *task, lc_fixed_axis *layout, const lc_axis *axis,
                         int results, size_t at)
{
    size_t starts = is_for_cpu(task) ? results : LC_DIV_UP(results, LC_FIXED_TILE);
    layout->taps = LC_ROUND_UP(lc_axis_span(axis, 1), 2);
    layout->starts = (int)at;
    layout->weights = (int)LC_ROUND_UP(at + starts, 32);
    return layout->weights +
           starts *
               (is_for_cpu(task) ? layout->taps / 2 : lc_fixed_steps(layout) * LC_FIXED_STEP_WORDS);
}

size_t lc_separable_measure(lc_task *task, const lc_limits *limits)
{
    (void)limits;
    lc_separable *params = task->params;
    if (!params->is_resize) {
        params->down.weights =
            params->filters * lc_fixed_steps(&params->across) * LC_FIXED_STEP_WORDS;
        return 2 * (size_t)params->down.weights;
    }
    const lc_axis *axes = task->table_source;
    size_t end = place_axis(task, &params->across, &axes[0], task->area.width, 0);
    return place_axis(task, &params->down, &axes[1], task->area.height, end);
}

bool lc_separable_fill_blur(const lc_task *task, void *words)
{
    const lc_separable *params = task->params;
    const int16_t *weights = task->table_source;
    int steps = lc_fixed_steps(&params->across);
    int first = lc_fixed_reach(params->across.groups) - params->radius;
    for (int i = 0; !is_for_cpu(task) && i < 2 * params->filters; i++) {
        int is_down = i % 2, filter = i / 2;
        uint32_t *tile = (uint32_t *)words + (is_down ? params->down.weights : 0) +
                         filter * steps * LC_FIXED_STEP_WORDS;
        for (int tap = 0; tap <= 2 * params->radius; tap++, weights++)
            for (int pixel = 0; pixel < LC_FIXED_TILE; pixel++)
                lc_fixed_put((uint8_t *)tile, is_down, pixel, first + pixel + tap, *weights);
    }
    return true;
}

static lc_fixed_resize_axis numbers_of(const lc_task *task, lc_axis_part part, lc_fixed_axis layout)
{
    if (is_for_cpu(task))
        return (lc_fixed_resize_axis){part, layout, part.results, 0};
    return (lc_fixed_resize_axis){part, layout, LC_ROUND_UP(part.results, LC_FIXED_TILE),
                                  layout.alignment};
}

void lc_separable_resize_recipe(const lc_task *task, lc_table_recipe *recipe)
{
    const lc_separable *params = task->params;
    const lc_axis *axes = task->table_source;
    lc_fixed_resize_numbers numbers = {
        {numbers_of(task, lc_part_across(task, &axes[0]), params->across),
         numbers_of(task, lc_part_down(task, &axes[1]), params->down)}};
    *recipe = (lc_table_recipe){LC_ITEM_FILLER("fixed/resize_table.h", lc_fill_fixed_resize),
                                .items = numbers.axis[0].items + numbers.axis[1].items,
                                .item_weights = LC_MAX(params->across.taps, params->down.taps)};
    LC_SET_NUMBERS(recipe, numbers);
}
