/* Blurs, and sharpening by one. */
#include "lower/filters.h"
#include "lower/sums.h"
#include "lower/window.h"
#include "skeletons/filters/weights.h"

static double bell(int distance, double sigma)
{
    return distance == 0 ? 1 : exp(-0.5 * (distance / sigma) * (distance / sigma));
}

static const float *blur_weights(const lc_lowering *lowering, const lc_blur *blur,
                                 lc_combine combine)
{
    int taps = 2 * blur->radius + 1;
    double *exact = lc_lowering_memory(lowering, taps * sizeof *exact), total = 0;
    float *weights = lc_lowering_memory(lowering, taps * sizeof *weights);
    if (!exact || !weights)
        return NULL;
    for (int i = 0; i < taps; i++)
        total += exact[i] = bell(i - blur->radius, blur->sigma);
    for (int i = 0; i < taps; i++)
        exact[i] /= total;
    lc_round_weights(exact, taps, combine, weights);
    return weights;
}

static lc_task *blurred(const lc_lowering *lowering, const lc_blur *blur, lc_type type)
{
    if (blur->radius == 0 || blur->sigma == 0)
        return lc_add_cast(lowering, lowering->inputs[0], type);
    lc_summand summand = lc_prepare_sums(lowering, blur->border, blur->by_alpha);
    lc_window window = {lc_sum_precision(&summand, 2 * blur->radius + 1), blur->radius,
                        blur->radius, summand.finite};
    const float *weights = blur_weights(lowering, blur, window.combine);
    lc_task *sums =
        weights ? lc_add_separable(lowering, summand.input, summand.border, window, weights) : NULL;
    return lc_round_sums(lowering, &summand, sums, type);
}

static lc_task *lower_blur(const lc_lowering *lowering)
{
    return blurred(lowering, lowering->node->definition, lowering->node->shape.type);
}

const lc_transform lc_transform_blur = {lower_blur};

static lc_task *lower_sharpen(const lc_lowering *lowering)
{
    enum { IMAGE, BLURRED };
    const lc_sharpen *sharpen = lowering->node->definition;
    lc_task *inputs[] = {lowering->inputs[0], blurred(lowering, &sharpen->blur, LC_F32)};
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

const lc_transform lc_transform_sharpen = {lower_sharpen};
