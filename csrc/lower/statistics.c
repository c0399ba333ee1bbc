#include "lower/statistics.h"

#include "skeletons/list.h"
#include "statistics/clahe.h"
#include "statistics/equalizer.h"
#include "statistics/histogram.h"
#include "statistics/project.h"

/* A mask in the image's type, which is 0 in the same places. */
static lc_task *add_mask(const lc_lowering *lowering, lc_task *mask, lc_type type)
{
    if (mask->shape.type <= type)
        return lc_add_cast(lowering, mask, type);
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    lc_value sample = lc_emit_input(e, 0, mask->shape, 0), zero = lc_const(e, 0);
    lc_value is_zero = lc_emit2(e, LC_EQ, sample, zero);
    lc_value bit = lc_emit3(e, LC_SELECT, is_zero, zero, lc_const(e, 1));
    lc_add_output(e, lc_emit_cast(e, bit, LC_U8, type));
    return lc_add_point(lowering, e, type, &mask, 1);
}

/* Runs a skeleton on the node's inputs, with the node's definition as its params. */
static lc_task *add_up(const lc_lowering *lowering, const lc_skeleton *skeleton, size_t params_size)
{
    const lc_node *node = lowering->node;
    lc_task *image = lowering->inputs[0], *mask = NULL;
    if (node->input_count > 1 &&
        !(mask = add_mask(lowering, lowering->inputs[1], image->shape.type)))
        return NULL;
    lc_task *task =
        lc_add_with_definition(lowering, skeleton, params_size, node->shape, image, mask);
    if (task)
        task->joins_inputs = mask != NULL;
    return task;
}

static lc_task *lower_stats(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_stats, 0);
}

const lc_transform lc_transform_stats = {lower_stats};

static lc_task *lower_histogram(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_histogram, sizeof(lc_counting));
}

const lc_transform lc_transform_histogram = {lower_histogram};

static lc_task *lower_equalizer(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_equalizer, sizeof(lc_equalizer));
}

const lc_transform lc_transform_equalizer = {lower_equalizer};

static lc_task *lower_project(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_project, sizeof(lc_project));
}

const lc_transform lc_transform_project = {lower_project};

static lc_task *add_clahe_step(const lc_lowering *lowering, const lc_skeleton *skeleton,
                               lc_shape shape, lc_task *input, lc_task *curves)
{
    return lc_add_with_definition(lowering, skeleton, sizeof(lc_clahe), shape, input, curves);
}

/* kernels/statistics/clahe.h has the layouts. */
static lc_task *lower_clahe(const lc_lowering *lowering)
{
    const lc_clahe *clahe = lowering->node->definition;
    lc_task *image = lowering->inputs[0];
    const int *tiles = clahe->tiles, entries = clahe->levels * clahe->colours;
    lc_shape of_counts = {clahe->levels * image->shape.channels, tiles[0] * tiles[1], 1, LC_I32};
    lc_shape of_curves = image->shape.type == LC_U8
                             ? (lc_shape){entries, (tiles[0] + 1) * (tiles[1] + 1), 1, LC_I32}
                             : (lc_shape){entries, tiles[0] * tiles[1], 1, LC_U16};
    lc_task *counts = add_clahe_step(lowering, &lc_skeleton_tile_counts, of_counts, image, NULL);
    lc_task *curves = add_clahe_step(lowering, &lc_skeleton_tile_curves, of_curves, counts, NULL);
    if (!curves)
        return NULL;
    lc_shape in_floats = image->shape;
    in_floats.type = LC_F32;
    lc_task *blend = add_clahe_step(lowering, &lc_skeleton_blend_curves, in_floats, image, curves);
    return lc_end_transform(lc_add_cast(lowering, blend, lowering->node->shape.type));
}

const lc_transform lc_transform_clahe = {lower_clahe};
