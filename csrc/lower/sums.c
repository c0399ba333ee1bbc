#include "lower/sums.h"

static lc_task *multiply_by_alpha(const lc_lowering *lowering, lc_task *image)
{
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    int colours = image->shape.channels - 1;
    lc_value alpha = lc_as_float(e, lc_emit_input(e, 0, image->shape, colours));
    for (int c = 0; c < colours; c++)
        lc_add_output(e, lc_emit2(e, LC_MUL, lc_emit_input(e, 0, image->shape, c), alpha));
    lc_add_output(e, alpha);
    return lc_add_point(lowering, e, LC_F32, &image, 1);
}

lc_summand lc_prepare_sums(const lc_lowering *lowering, lc_border border, bool by_alpha)
{
    lc_task *image = lowering->inputs[0];
    const lc_type_facts *type = &lc_types[image->shape.type];
    int channels = image->shape.channels;
    unsigned *value = border.value;
    for (int c = 0; type->computes_as_int && c < channels; c++)
        value[c] = lc_bits((float)(int)value[c]);
    for (int c = 0; by_alpha && c < channels - 1; c++)
        value[c] = lc_bits(lc_float(value[c]) * lc_float(value[channels - 1]));
    lc_task *input = by_alpha                ? multiply_by_alpha(lowering, image)
                     : type->computes_as_int ? lc_add_cast(lowering, image, LC_F32)
                                             : image;
    return (lc_summand){input, border, image->shape.type, by_alpha, !type->is_float};
}

/* Where alpha is 0 there is no colour to recover, and the colour becomes 0. For a u8 or u16 image
 * one reciprocal serves all the colours; a wider alpha may be too small to have a reciprocal. */
static lc_task *divide_by_alpha(const lc_lowering *lowering, lc_task *sums, bool by_reciprocal,
                                lc_type type)
{
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    int colours = sums->shape.channels - 1;
    lc_value alpha = lc_emit_input(e, 0, sums->shape, colours);
    lc_value zero = lc_const(e, 0), one = lc_const(e, 1);
    lc_value visible = lc_emit2(e, LC_LT, zero, alpha);
    lc_value divisor = lc_emit3(e, LC_SELECT, visible, alpha, one);
    lc_value factor = lc_emit3(e, LC_SELECT, visible, lc_emit2(e, LC_DIV, one, divisor), zero);
    for (int c = 0; c < colours; c++) {
        lc_value sum = lc_emit_input(e, 0, sums->shape, c);
        lc_value colour = by_reciprocal ? lc_emit2(e, LC_MUL, sum, factor)
                                        : lc_emit3(e, LC_SELECT, visible,
                                                   lc_emit2(e, LC_DIV, sum, divisor), zero);
        lc_add_output(e, lc_emit_rounded(e, colour, type));
    }
    lc_add_output(e, lc_emit_rounded(e, alpha, type));
    return lc_add_point(lowering, e, type, &sums, 1);
}

lc_task *lc_round_sums(const lc_lowering *lowering, const lc_summand *summand, lc_task *sums,
                       lc_type type)
{
    return lc_end_transform(
        sums && summand->by_alpha
            ? divide_by_alpha(lowering, sums, lc_types[summand->type].levels > 0, type)
            : lc_add_cast(lowering, sums, type));
}

/* Each f32 addition to a total near 65535 can be wrong by 2^-9, and on a flat image all those
 * errors have the same sign. So 128 additions can lose a quarter of a u16 level, and for u8, 8192
 * additions lose less than that. i32 always needs doubles. */
lc_combine lc_sum_precision(const lc_summand *summand, int taps)
{
    int most = lc_types[summand->type].computes_as_int ? 0 : summand->type == LC_U16 ? 129 : 8193;
    return taps > most ? LC_DOUBLE_SUM : LC_SUM;
}
