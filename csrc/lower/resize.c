#include "geometry/resample.h"
#include "lower/fixed.h"
#include "lower/sums.h"
#include "skeletons/list.h"

/* Result pixel i shows the input at start + (i + 1/2) * length / result, where pixel k covers k to
 * k + 1. */
static lc_task *nearest(const lc_lowering *lowering, const lc_axis *x, const lc_axis *y)
{
    double dx = x->length / x->result, dy = y->length / y->result;
    lc_warp warp = {.sampling = {LC_AFFINE,
                                 1,
                                 {dx, 0, x->start + (dx - 1) / 2, 0, dy, y->start + (dy - 1) / 2}}};
    return lc_add_warp(lowering, &warp);
}

/* If four adjacent results have more taps than this between them, the tiles and bands of one pass
 * overlap so much that two passes are quicker. */
enum { MOST_SPAN_IN_ONE_PASS = 168 };

static int most_taps(const lc_resize *resize)
{
    return LC_MAX(lc_axis_taps(&resize->across), lc_axis_taps(&resize->down));
}

/* A GPU thread has no room for the doubles of more than two channels. */
static bool suits_one_pass(const lc_summand *summand, const lc_resize *resize)
{
    int span = LC_MAX(lc_axis_span(&resize->across, 4), lc_axis_span(&resize->down, 4));
    return span <= MOST_SPAN_IN_ONE_PASS &&
           (lc_sum_precision(summand, most_taps(resize)) == LC_SUM ||
            summand->input->shape.channels <= 2);
}

static lc_task *in_one_pass(const lc_lowering *lowering, const lc_summand *summand,
                            const lc_resize *resize)
{
    lc_axis *axes = lc_lowering_memory(lowering, 2 * sizeof *axes);
    if (!axes)
        return NULL;
    axes[0] = resize->down;
    axes[1] = resize->across;
    lc_resample params = {lc_sum_precision(summand, most_taps(resize)), summand->finite};
    lc_shape shape = lc_sums_shape(summand->input, resize->across.result, resize->down.result);
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_resample,
                                                        shape,
                                                        {summand->input},
                                                        .params = &params,
                                                        sizeof params,
                                                        axes,
                                                        2 * sizeof *axes});
}

/* Resizes the height of `input`, and transposes it. */
static lc_task *down_columns(const lc_lowering *lowering, const lc_summand *summand, lc_task *input,
                             const lc_axis *axis)
{
    if (!input)
        return NULL;
    lc_resample params = {lc_sum_precision(summand, lc_axis_taps(axis)), summand->finite};
    lc_shape shape = lc_sums_shape(input, axis->result, input->shape.width);
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_resample_columns,
                                                        shape,
                                                        {input},
                                                        .params = &params,
                                                        sizeof params,
                                                        axis,
                                                        sizeof *axis});
}

/* A side that shrinks goes first, so that no image on the way is larger than both the input and the
 * result. That order affects the rounding, so no device may change it. */
static lc_task *one_axis_at_a_time(const lc_lowering *lowering, const lc_summand *summand,
                                   const lc_resize *resize)
{
    if (!lc_axis_shrinks(&resize->down) && lc_axis_shrinks(&resize->across)) {
        lc_task *turned = lc_add_transpose(lowering, summand->input);
        lc_task *narrow = down_columns(lowering, summand, turned, &resize->across);
        return lc_add_transpose(lowering, down_columns(lowering, summand, narrow, &resize->down));
    }
    lc_task *turned = down_columns(lowering, summand, summand->input, &resize->down);
    return down_columns(lowering, summand, turned, &resize->across);
}

static lc_task *lower_resize(const lc_lowering *lowering)
{
    const lc_resize *resize = lowering->node->definition;
    if (resize->across.filter == LC_NEAREST)
        return nearest(lowering, &resize->across, &resize->down);
    lc_task *in_integers;
    if (lc_lower_fixed_resize(lowering, resize, &in_integers))
        return in_integers;
    lc_summand summand = lc_prepare_sums(lowering, (lc_border){LC_REPLICATE}, resize->by_alpha);
    if (!summand.input)
        return NULL;
    lc_task *sums = suits_one_pass(&summand, resize)
                        ? in_one_pass(lowering, &summand, resize)
                        : one_axis_at_a_time(lowering, &summand, resize);
    return lc_round_sums(lowering, &summand, sums, lowering->node->shape.type);
}

const lc_transform lc_transform_resize = {lower_resize};
