/* Blurs, and sharpening by one. */
#include "lower/fixed.h"
#include "lower/sums.h"
#include "lower/window.h"
#include "skeletons/filters/weights.h"
#include "skeletons/list.h"

static double bell(int distance, double sigma)
{
    return distance == 0 ? 1 : exp(-0.5 * (distance / sigma) * (distance / sigma));
}

static bool changes_nothing(const lc_blur *blur)
{
    return blur->radius[0] == 0 && blur->radius[1] == 0;
}

/* NULL if out of memory. */
static const double *axis_weights(const lc_lowering *lowering, double sigma, int radius)
{
    double *weights = lc_lowering_memory(lowering, (2 * radius + 1) * sizeof *weights), total = 0;
    if (!weights)
        return NULL;
    for (int i = 0; i <= 2 * radius; i++)
        total += weights[i] = i > radius ? weights[2 * radius - i] : bell(i - radius, sigma);
    for (int i = 0; i <= 2 * radius; i++)
        weights[i] /= total;
    return weights;
}

/* The weights along x and along y, which each add up to 1. False if out of memory. */
static bool exact_weights(const lc_lowering *lowering, const lc_blur *blur, const double *out[2])
{
    bool is_round = blur->sigma[0] == blur->sigma[1] && blur->radius[0] == blur->radius[1];
    out[0] = axis_weights(lowering, blur->sigma[0], blur->radius[0]);
    out[1] = is_round ? out[0] : axis_weights(lowering, blur->sigma[1], blur->radius[1]);
    return out[0] && out[1];
}

/* NULL if out of memory. */
static const float *float_weights(const lc_lowering *lowering, const double *exact, int radius,
                                  lc_combine combine)
{
    float *weights = lc_lowering_memory(lowering, (2 * radius + 1) * sizeof *weights);
    if (weights)
        lc_round_weights(exact, 2 * radius + 1, combine, weights);
    return weights;
}

static lc_task *blurred_in_floats(const lc_lowering *lowering, const lc_blur *blur,
                                  const double *const exact[2], lc_type type)
{
    if (changes_nothing(blur))
        return lc_add_cast(lowering, lowering->inputs[0], type);
    int rx = blur->radius[0], ry = blur->radius[1];
    lc_summand summand = lc_prepare_sums(lowering, blur->border, blur->by_alpha);
    lc_window window = {lc_sum_precision(&summand, 2 * LC_MAX(rx, ry) + 1), rx, ry, summand.finite};
    const float *across = float_weights(lowering, exact[0], rx, window.combine);
    const float *down =
        exact[1] == exact[0] ? across : float_weights(lowering, exact[1], ry, window.combine);
    if (!across || !down)
        return NULL;
    lc_task *sums = lc_add_separable(lowering, summand.input, summand.border, window, across, down);
    return lc_round_sums(lowering, &summand, sums, type);
}

static lc_task *lower_blur(const lc_lowering *lowering)
{
    const lc_blur *blur = lowering->node->definition;
    const double *weights[2];
    lc_task *result = NULL;
    if (!exact_weights(lowering, blur, weights) ||
        (!changes_nothing(blur) && lc_lower_fixed_blur(lowering, blur, weights, NULL, &result)))
        return result;
    return blurred_in_floats(lowering, blur, weights, lowering->node->shape.type);
}

const lc_transform lc_transform_blur = {lower_blur};

static lc_task *sharpened_in_floats(const lc_lowering *lowering, const double *const weights[2])
{
    enum { IMAGE, BLURRED };
    const lc_sharpen *sharpen = lowering->node->definition;
    lc_task *inputs[] = {lowering->inputs[0],
                         blurred_in_floats(lowering, &sharpen->blur, weights, LC_F32)};
    if (!inputs[BLURRED])
        return NULL;
    lc_shape shape = inputs[IMAGE]->shape, blur_shape = inputs[BLURRED]->shape;
    lc_type type = lowering->node->shape.type;
    int last = shape.channels - 1;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    lc_value amount = lc_param(e, sharpen->amount);
    for (int c = 0; c <= last; c++) {
        lc_value v = lc_emit_input(e, IMAGE, shape, c);
        lc_value detail = lc_emit2(e, LC_SUB, v, lc_emit_input(e, BLURRED, blur_shape, c));
        if (sharpen->blur.by_alpha && c < last) { /* where its alpha is 0, the blur has no colour */
            lc_value zero = lc_const(e, 0);
            lc_value visible =
                lc_emit2(e, LC_LT, zero, lc_emit_input(e, BLURRED, blur_shape, last));
            detail = lc_emit3(e, LC_SELECT, visible, detail, zero);
        }
        lc_add_output(e, lc_emit_rounded(e, lc_emit3(e, LC_FMA, amount, detail, v), type));
    }
    return lc_end_transform(lc_add_point(lowering, e, type, inputs, 2));
}

static bool comes_from_resample(const lc_task *task)
{
    while ((task->kind == LC_TASK_POINT || task->kind == LC_TASK_VIEW) && task->input_count > 0)
        task = task->inputs[0];
    return task->kind == LC_TASK_SKELETON && task->skeleton == &lc_skeleton_resample;
}

/* A narrow window has the registers to keep the samples until their blur is ready. The input then
 * has just one reader, so a resize that makes it can join the pass. The arithmetic is that of
 * sharpened_in_floats, which is used elsewhere because its blur can merge with other blurs. */
static bool sharpens_in_one_stencil(const lc_lowering *lowering, const lc_blur *blur)
{
    enum { MOST_RADIUS = 4 };
    return lowering->inputs[0]->shape.type == LC_F32 && !blur->by_alpha && !changes_nothing(blur) &&
           blur->radius[0] <= MOST_RADIUS && comes_from_resample(lowering->inputs[0]);
}

static lc_task *sharpened_in_one_stencil(const lc_lowering *lowering, const double *weights)
{
    const lc_sharpen *sharpen = lowering->node->definition;
    int radius = sharpen->blur.radius[0];
    lc_summand summand = lc_prepare_sums(lowering, sharpen->blur.border, false);
    lc_stencil stencil = {{LC_SUM, radius, radius, summand.finite},
                          .form = LC_SHARPEN,
                          .amount = (float)sharpen->amount};
    lc_round_weights(weights, 2 * radius + 1, LC_SUM, stencil.weights);
    lc_task *sums = lc_add_stencil(lowering, summand.input, summand.border, &stencil);
    return lc_round_sums(lowering, &summand, sums, lowering->node->shape.type);
}

static lc_task *lower_sharpen(const lc_lowering *lowering)
{
    const lc_sharpen *sharpen = lowering->node->definition;
    const lc_blur *blur = &sharpen->blur;
    const double *weights[2];
    lc_task *result = NULL;
    if (!exact_weights(lowering, blur, weights) ||
        (!changes_nothing(blur) &&
         lc_lower_fixed_blur(lowering, blur, weights, &sharpen->amount, &result)))
        return result;
    return sharpens_in_one_stencil(lowering, blur) ? sharpened_in_one_stencil(lowering, weights[0])
                                                   : sharpened_in_floats(lowering, weights);
}

const lc_transform lc_transform_sharpen = {lower_sharpen};
