/* The least, the median or the greatest of a square. The skeletons compare samples' bits as ints,
 * which is right for every type but f32. So f32 goes through them as ranks: ints that are in the
 * same order as the floats (see lc_to_rank). */
#include "lower/filters.h"
#include "lower/window.h"
#include "skeletons/list.h"

static lc_task *each_sample(const lc_lowering *lowering, lc_task *image, lc_opcode opcode,
                            lc_type type)
{
    if (!image)
        return NULL;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    for (int c = 0; c < image->shape.channels; c++) {
        lc_value value = lc_emit1(e, opcode, lc_emit_input(e, 0, image->shape, c));
        lc_add_output(e, lc_emit_rounded(e, value, type));
    }
    return lc_add_point(lowering, e, type, &image, 1);
}

static lc_task *median(const lc_lowering *lowering, lc_task *input, lc_border border, int radius)
{
    lc_window window = {LC_MEDIAN, radius, radius};
    if (radius == 1)
        return lc_add_stencil(lowering, input, border,
                              &(lc_stencil){window, .form = LC_MEDIAN_OF_NINE});
    return lc_add_skeleton(
        lowering, &(lc_skeleton_use){
                      &lc_skeleton_median, input->shape, {input}, border, &window, sizeof window});
}

/* The least or the greatest. For these a weight only says whether its tap counts, so all are 1. */
static lc_task *extreme(const lc_lowering *lowering, lc_task *input, lc_border border,
                        lc_window window)
{
    int taps = 2 * window.x_radius + 1;
    float *ones = lc_lowering_memory(lowering, taps * sizeof *ones);
    for (int i = 0; ones && i < taps; i++)
        ones[i] = 1;
    return ones ? lc_add_separable(lowering, input, border, window, ones) : NULL;
}

static lc_task *pick(const lc_lowering *lowering, lc_task *input, lc_border border)
{
    const lc_rank_filter *filter = lowering->node->definition;
    if (!input)
        return NULL;
    if (filter->rank == LC_RANK_MEDIAN)
        return median(lowering, input, border, filter->radius);
    lc_combine combine = filter->rank == LC_RANK_LEAST ? LC_LEAST : LC_GREATEST;
    return extreme(lowering, input, border, (lc_window){combine, filter->radius, filter->radius});
}

static lc_task *lower_rank_filter(const lc_lowering *lowering)
{
    lc_border border = ((const lc_rank_filter *)lowering->node->definition)->border;
    lc_task *image = lowering->inputs[0];
    lc_type type = lowering->node->shape.type;
    if (!lc_types[image->shape.type].is_float)
        return lc_end_transform(lc_add_cast(lowering, pick(lowering, image, border), type));

    for (int c = 0; c < image->shape.channels; c++)
        border.value[c] = lc_to_rank(lc_float(border.value[c]));
    lc_task *ranks = pick(lowering, each_sample(lowering, image, LC_TO_RANK, LC_I32), border);
    return lc_end_transform(each_sample(lowering, ranks, LC_FROM_RANK, type));
}

const lc_transform lc_transform_rank_filter = {lower_rank_filter};
