/* Filters given by a matrix. They treat alpha as any other channel. */
#include "lower/filters.h"
#include "lower/sums.h"
#include "lower/window.h"

static lc_task *lower_convolution(const lc_lowering *lowering)
{
    const lc_convolution *matrix = lowering->node->definition;
    lc_summand summand = lc_prepare_sums(lowering, matrix->border, false);
    lc_window window = {lc_sum_precision(&summand, matrix->width * matrix->height),
                        matrix->width / 2, matrix->height / 2, summand.finite};
    lc_task *sums = lc_add_matrix(lowering, summand.input, summand.border, window, matrix->weights);
    if (!sums)
        return NULL;

    lc_type type = lowering->node->shape.type;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    for (int c = 0; c < sums->shape.channels; c++) {
        lc_value v = lc_emit_input(e, 0, sums->shape, c);
        if (matrix->has_scale)
            v = lc_emit2(e, LC_DIV, v, lc_param(e, matrix->scale));
        if (matrix->has_offset)
            v = lc_emit2(e, LC_ADD, v, lc_param(e, matrix->offset));
        lc_add_output(e, lc_emit_rounded(e, v, type));
    }
    return lc_end_transform(lc_add_point(lowering, e, type, &sums, 1));
}

const lc_transform lc_transform_convolution = {lower_convolution};

static lc_task *lower_sobel(const lc_lowering *lowering)
{
    const lc_sobel *sobel = lowering->node->definition;
    lc_type type = lowering->node->shape.type;
    lc_summand summand = lc_prepare_sums(lowering, sobel->border, false);
    lc_stencil stencil = {{LC_SUM, 1, 1, summand.finite},
                          .form = type == LC_U8 && summand.finite ? LC_SOBEL_TO_BYTES : LC_SOBEL};
    lc_task *lengths = lc_add_stencil(lowering, summand.input, summand.border, &stencil);
    return lc_round_sums(lowering, &summand, lengths, type);
}

const lc_transform lc_transform_sobel = {lower_sobel};
