/* Operations that change each colour sample by itself. */
#include "ops/relation.h"

/* The new value of channel c, whose sample is v. */
typedef lc_value tone(lc_point *p, const lc_arg *arg, lc_value v, int c);

/* A list may have an entry for an alpha that is left alone, or not. */
static lc_status each_colour(lc_call *call, tone *change)
{
    lc_node *image = call->arg[0].image;
    int channels = image->shape.channels, colours = lc_colours(call, image);
    for (int i = 1; i < LC_MAX_PARAMS; i++)
        if (call->arg[i].count != colours)
            LC_TRY(lc_check_pixel(call, &call->arg[i], channels));
    lc_point p;
    lc_point_begin(&p, call, lc_result_type(call, image->shape.type));
    for (int c = 0; c < colours; c++)
        lc_put(&p, change(&p, call->arg, lc_sample(&p, image, c), c));
    if (colours < channels)
        lc_output(p.e, lc_moved(&p, image, colours));
    return lc_give(call, lc_point_end(&p));
}

#define TONE(id, text, ...)                                                                        \
    static lc_status build_##id(lc_call *call)                                                     \
    {                                                                                              \
        return each_colour(call, id##_sample);                                                     \
    }                                                                                              \
    const lc_op lc_op_##id = {{.name = #id,                                                        \
                               .doc = text " Leaves alpha alone.",                                 \
                               .params = {__VA_ARGS__},                                            \
                               .options = {LC_TYPE_OPTION, LC_ALPHA_OPTION}},                      \
                              build_##id}

static lc_value darken_sample(lc_point *p, const lc_arg *arg, lc_value v, int c)
{
    return lc_emit2(p->e, LC_MUL, v, lc_operand(p, &arg[1], c));
}

TONE(darken, "`v * factor`.", LC_SELF, {"factor", LC_PIXEL, "0.6 keeps 60% of the brightness"});

static lc_value linear_sample(lc_point *p, const lc_arg *arg, lc_value v, int c)
{
    lc_value a = lc_operand(p, &arg[1], c), b = lc_operand(p, &arg[2], c);
    return lc_emit3(p->e, LC_FMA, v, a, b);
}

TONE(linear, "`v * a + b`, as one fused multiply-add.", LC_SELF, {"a", LC_PIXEL, "the factor"},
     {"b", LC_PIXEL, "the offset; 0 if left out", true});

static lc_value invert_sample(lc_point *p, const lc_arg *arg, lc_value v, int c)
{
    (void)c;
    return lc_emit2(p->e, LC_SUB, lc_param(p->e, arg[0].image->white), v);
}

TONE(invert, "`white - v`.", LC_SELF);

static lc_value gamma_sample(lc_point *p, const lc_arg *arg, lc_value v, int c)
{
    lc_expr *e = p->e;
    lc_value white = lc_param(e, arg[0].image->white);
    lc_value power = lc_param(e, 1 / lc_channel_value(&arg[1], c));
    return lc_emit2(e, LC_MUL, white, lc_emit2(e, LC_POW, lc_emit2(e, LC_DIV, v, white), power));
}

TONE(gamma, "`white * (v / white) ^ (1 / g)`.", LC_SELF,
     {"g", LC_PIXEL | LC_POSITIVE, "above 1 brightens"});

static lc_value threshold_sample(lc_point *p, const lc_arg *arg, lc_value v, int c)
{
    (void)v;
    lc_value above = lc_relate(p, LC_LT, &arg[1], &arg[0], c);
    lc_value white = lc_typed_param(p, arg[0].image->white, p->type);
    lc_value black = lc_typed_param(p, 0, p->type);
    return lc_emit3(p->e, p->type == LC_I32 ? LC_ISELECT : LC_SELECT, above, white, black);
}

TONE(threshold, "White where `v > t`, else 0.", LC_SELF, {"t", LC_PIXEL, "in the image's units"});

static lc_status clamp(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    LC_TRY(lc_check_pixel(call, &call->arg[1], image->shape.channels));
    LC_TRY(lc_check_pixel(call, &call->arg[2], image->shape.channels));
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, lc_result_type(call, image->shape.type));
    /* Rounding keeps order, so an integer result may as well have its limits rounded first. */
    bool in_ints = p.type == LC_I32 && image->shape.type != LC_F32;
    for (int c = 0; c < image->shape.channels; c++) {
        double lo = lc_channel_value(&call->arg[1], c), hi = lc_channel_value(&call->arg[2], c);
        if (!(lo <= hi))
            return lc_refuse(call, "lo is %g and hi is %g, and lo must not be above hi", lo, hi);
        lc_value v = in_ints ? lc_moved(&p, image, c) : lc_sample(&p, image, c);
        lc_value from = lc_typed_param(&p, lo, in_ints ? LC_I32 : LC_F32);
        lc_value to = lc_typed_param(&p, hi, in_ints ? LC_I32 : LC_F32);
        lc_put(&p, lc_emit3(e, in_ints ? LC_ICLAMP : LC_CLAMP, v, from, to));
    }
    return lc_give(call, lc_point_end(&p));
}

const lc_op lc_op_clamp = {{.name = "clamp",
                            .doc = "Limits every channel to a range.",
                            .params = {LC_SELF,
                                       {"lo", LC_PIXEL | LC_ANY_REAL, "the lowest value kept"},
                                       {"hi", LC_PIXEL | LC_ANY_REAL, "the highest value kept"}},
                            .options = {LC_TYPE_OPTION}},
                           clamp};
