#include "lower/objects.h"

#include "skeletons/list.h"

/* Runs a skeleton that makes the node from its one input. */
static lc_task *add_step(const lc_lowering *lowering, const lc_skeleton *skeleton, size_t size)
{
    return lc_add_with_definition(lowering, skeleton, size, lowering->node->shape,
                                  lowering->inputs[0], NULL);
}

static lc_task *lower_forest(const lc_lowering *lowering)
{
    const lc_forest_params *params = lowering->node->definition;
    return add_step(lowering,
                    params->is_numbered ? &lc_skeleton_numbered_forest : &lc_skeleton_seeded_forest,
                    sizeof *params);
}

const lc_transform lc_transform_forest = {lower_forest};

static lc_task *lower_paint(const lc_lowering *lowering)
{
    return add_step(lowering, &lc_skeleton_paint, sizeof(lc_forest_params));
}

const lc_transform lc_transform_paint = {lower_paint};

/* `image` may be NULL. */
static lc_task *add_totals(const lc_lowering *lowering, lc_shape shape, lc_task *labels,
                           lc_task *image)
{
    const lc_totals_params *params = lowering->node->definition;
    if (labels->shape.type != LC_I32 && !(labels = lc_add_cast(lowering, labels, LC_I32)))
        return NULL;
    const lc_skeleton *skeleton =
        params->parts == LC_FLOAT_PARTS ? &lc_skeleton_float_totals : &lc_skeleton_totals;
    return lc_add_with_definition(lowering, skeleton, sizeof *params, shape, image ? image : labels,
                                  image ? labels : NULL);
}

static lc_task *lower_totals(const lc_lowering *lowering)
{
    const lc_node *node = lowering->node;
    return add_totals(lowering, node->shape, lowering->inputs[0],
                      node->input_count > 1 ? lowering->inputs[1] : NULL);
}

const lc_transform lc_transform_totals = {lower_totals};

static lc_task *lower_trim(const lc_lowering *lowering)
{
    return add_step(lowering, &lc_skeleton_trim, sizeof(lc_trim_params));
}

const lc_transform lc_transform_trim = {lower_trim};

/* The tally is only a task, because it may be wider than an image can be. */
static lc_task *lower_areas(const lc_lowering *lowering)
{
    const lc_totals_params *params = lowering->node->definition;
    lc_shape shape = {params->labels + 1, 1, 1, LC_I32};
    lc_task *inputs[] = {lowering->inputs[0],
                         add_totals(lowering, shape, lowering->inputs[1], NULL)};
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    lc_value label = lc_emit_input(e, 0, inputs[0]->shape, 0);
    lc_add_output(e, lc_append(e, (lc_instruction){LC_LOOKUP, true, {label, 1, 0}}));
    lc_task *areas = lc_add_point(lowering, e, LC_I32, inputs, 2);
    if (areas)
        areas->lookup_count = 1;
    return areas;
}

const lc_transform lc_transform_areas = {lower_areas};
