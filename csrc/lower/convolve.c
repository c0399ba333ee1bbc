/* Filters given by a matrix. They treat alpha as any other channel. */
#include "lower/filters.h"
#include "lower/matrix_weights.h"
#include "lower/sums.h"
#include "lower/window.h"
#include "skeletons/fixed/matrix.h"
#include "skeletons/list.h"

static lc_task *sum_in_floats(const lc_lowering *lowering, const lc_convolution *matrix)
{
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

/* A few taps are quicker as floats, in a window that stays in registers. */
static bool suits_integers(const lc_lowering *lowering, const lc_convolution *matrix)
{
    int taps = matrix->width * matrix->height;
    bool is_small = taps < 5 * 5 && LC_MAX(matrix->width, matrix->height) <= 7;
    return lowering->inputs[0]->shape.type == LC_U8 && lowering->node->shape.type == LC_U8 &&
           !is_small && matrix->width <= LC_WIDEST_FIXED_MATRIX &&
           taps <= LC_MOST_FIXED_MATRIX_TAPS;
}

static lc_task *lower_convolution(const lc_lowering *lowering)
{
    const lc_convolution *matrix = lowering->node->definition;
    if (!suits_integers(lowering, matrix))
        return sum_in_floats(lowering, matrix);
    size_t size = (size_t)(matrix->width + 1) * matrix->height * sizeof(int16_t);
    int16_t *weights = lc_lowering_memory(lowering, size);
    lc_fixed_matrix fixed;
    if (!weights)
        return NULL;
    if (!lc_round_matrix(matrix, weights, &fixed))
        return sum_in_floats(lowering, matrix);
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_matrix,
                                                        lowering->node->shape,
                                                        {lowering->inputs[0]},
                                                        matrix->border,
                                                        &fixed,
                                                        sizeof fixed,
                                                        weights,
                                                        size});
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
