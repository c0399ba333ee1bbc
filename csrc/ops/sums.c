#include "ops/sums.h"

#include "ops/convert.h"

static lc_node *multiply_by_alpha(lc_call *call, lc_node *image)
{
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, LC_F32);
    int colours = image->shape.channels - 1;
    lc_value alpha = lc_as_float(e, lc_sample(&p, image, colours));
    for (int c = 0; c < colours; c++)
        lc_output(e, lc_emit2(e, LC_MUL, lc_sample(&p, image, c), alpha));
    lc_output(e, alpha);
    return lc_point_end(&p);
}

lc_status lc_summand_of(lc_call *call, lc_node *image, bool by_alpha, const lc_arg *border,
                        lc_border_mode usual, lc_summand *out)
{
    lc_shape shape = image->shape;
    *out = (lc_summand){image, by_alpha, image, {.finite = shape.type != LC_F32}};
    LC_TRY(lc_read_border(call, border, image, usual, &out->skeleton.border));
    unsigned *value = out->skeleton.border.value;
    for (int c = 0; shape.type == LC_I32 && c < shape.channels; c++)
        value[c] = lc_bits((float)(int)value[c]);
    for (int c = 0; by_alpha && c < shape.channels - 1; c++)
        value[c] = lc_bits(lc_float(value[c]) * lc_float(value[shape.channels - 1]));

    if (by_alpha)
        out->input = multiply_by_alpha(call, image);
    else if (shape.type == LC_I32)
        out->input = lc_cast(call, image, LC_F32);
    return out->input ? LC_OK : call->err->status;
}

/* Where nothing shows there is no colour, and it is 0. One reciprocal serves all the colours of an
 * integer image; an f32 alpha may be too small to have one. */
static void divide_by_alpha(lc_point *p, lc_node *sums, bool by_reciprocal)
{
    lc_expr *e = p->e;
    int colours = sums->shape.channels - 1;
    lc_value alpha = lc_sample(p, sums, colours), zero = lc_const(e, 0), one = lc_const(e, 1);
    lc_value shows = lc_emit2(e, LC_LT, zero, alpha);
    lc_value divisor = lc_emit3(e, LC_SELECT, shows, alpha, one);
    lc_value factor = lc_emit3(e, LC_SELECT, shows, lc_emit2(e, LC_DIV, one, divisor), zero);
    for (int c = 0; c < colours; c++) {
        lc_value sum = lc_sample(p, sums, c);
        lc_put(p, by_reciprocal
                      ? lc_emit2(e, LC_MUL, sum, factor)
                      : lc_emit3(e, LC_SELECT, shows, lc_emit2(e, LC_DIV, sum, divisor), zero));
    }
    lc_put(p, alpha);
}

lc_node *lc_from_sums(lc_call *call, const lc_summand *summand, lc_node *sums, lc_type type)
{
    if (!sums || !summand->by_alpha)
        return lc_cling(lc_cast(call, sums, type));
    lc_point p;
    lc_point_begin(&p, call, type);
    divide_by_alpha(&p, sums, lc_type_size(summand->image->shape.type) < 4);
    return lc_cling(lc_point_end(&p));
}

/* An addition to a u16 total can be 2^-9 out, and on a flat image all of them the same way. */
lc_combine lc_sum_for(const lc_summand *summand, int taps)
{
    lc_type type = summand->image->shape.type;
    return type == LC_I32 || taps > (type == LC_U16 ? 129 : 8193) ? LC_DOUBLE_SUM : LC_SUM;
}

void lc_round_weights(const double *weights, int count, lc_combine combine, float *out)
{
    double owed = 0;
    int finest = 0;
    for (int i = 0; i < count; i++) {
        out[i] = fabs(weights[i]) < 1e-12 ? 0 : (float)(weights[i] + owed);
        owed += combine == LC_DOUBLE_SUM ? weights[i] - out[i] : 0;
        finest =
            out[finest] == 0 || (out[i] != 0 && fabsf(out[i]) < fabsf(out[finest])) ? i : finest;
    }
    out[finest] = (float)(out[finest] + owed);
}
