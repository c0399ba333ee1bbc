/* `composite`: one image over another. The overlay is cropped to the overlap, then padded with
 * transparent pixels to the base's size, which makes the "layer". Blending the base with the layer
 * is a point operation, which fuses with the padding. */
#include "lower/geometry.h"
#include "ops/geometry/geometry.h"
#include "ops/pixels/convert.h"
#include "ops/transform.h"

enum { LEFT = LC_OPT_TYPE + 1, TOP, OPACITY, MODE };
enum { OVER, MULTIPLY, SCREEN, ADD };

/* Along one axis: `count` pixels of the overlay, from its pixel `first`, land on the base from
 * `at`. */
typedef struct {
    int first, count, at;
} overlap;

static overlap overlap_of(double offset, int overlay_side, int base_side)
{
    double begin = fmax(offset, 0), end = fmin(offset + overlay_side, base_side);
    return begin < end ? (overlap){(int)(begin - offset), (int)(end - begin), (int)begin}
                       : (overlap){0};
}

/* The overlay in its place on a transparent image of the base's size. It always has alpha. */
static lc_node *make_layer(lc_call *call, lc_node *overlay, lc_shape base, overlap x, overlap y)
{
    int channels = overlay->shape.channels + !lc_has_alpha_slot(overlay->shape.channels);
    lc_node *part = lc_crop(call, overlay, x.first, y.first, x.count, y.count);
    part = lc_with_channels(call, part, channels);
    lc_padding padding = {{LC_CONSTANT}, x.at, y.at};
    lc_shape shape = {base.width, base.height, channels, overlay->shape.type};
    return lc_add_transform(call, &lc_transform_padding, &padding, sizeof padding, shape, &part, 1);
}

/* Linear interpolation, written so that it is exactly `a` where t is 0, and exactly `b` where t is
 * 1. */
static lc_value lerp(lc_expr *e, lc_value a, lc_value b, lc_value t)
{
    lc_value rest = lc_emit2(e, LC_SUB, lc_const(e, 1), t);
    return lc_emit3(e, LC_FMA, b, t, lc_emit2(e, LC_MUL, a, rest));
}

static lc_value blend(lc_expr *e, int mode, lc_value below, lc_value above, double white)
{
    if (mode == OVER)
        return above;
    if (mode == ADD)
        return lc_emit2(e, LC_ADD, below, above);
    lc_value share = lc_emit2(e, LC_MUL, above, lc_param(e, 1 / white));
    return mode == MULTIPLY ? lc_emit2(e, LC_MUL, below, share)
                            : lerp(e, below, lc_param(e, white), share);
}

/* The overlay's value for the base's channel c, in the base's units. */
static lc_value colour_above(lc_point *p, lc_node *layer, const lc_node *base, int c)
{
    bool is_colour = layer->shape.channels > 2;
    lc_value v = is_colour && base->shape.channels <= 2 ? lc_weighted_sum(p, layer, lc_bt601, 3)
                                                        : lc_sample(p, layer, is_colour ? c : 0);
    double scale = lc_white(base) / lc_white(layer);
    return scale == 1 ? lc_as_float(p->e, v) : lc_emit2(p->e, LC_MUL, v, lc_param(p->e, scale));
}

/* Adds channel c: `value` where the overlay `shows`, else the base's sample untouched. */
static void put_where(lc_point *p, lc_value shows, lc_value value, lc_node *base, int c)
{
    if (!lc_types[p->type].computes_as_int) { /* then one rounding after the choice serves both */
        lc_put_channel(p, lc_emit3(p->e, LC_SELECT, shows, value, lc_sample(p, base, c)));
        return;
    }
    lc_value changed = lc_round_to_type(p, value), kept = lc_sample_as_type(p, base, c);
    lc_add_output(p->e, lc_choose(p, shows, changed, kept));
}

/* Blends the layer over the base. The blend mode applies in proportion to the base's alpha: where
 * the base is transparent, the overlay's own colour shows. */
static lc_node *lay_over(lc_call *call, lc_node *base, lc_node *layer, double opacity)
{
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, lc_result_type(call, base->shape.type));
    bool has_alpha = lc_has_alpha(base);
    int colours = base->shape.channels - has_alpha, mode = call->opt[MODE].whole;
    lc_value base_alpha = has_alpha ? lc_unit_alpha(&p, base) : lc_const(e, 1),
             layer_alpha = lc_unit_alpha(&p, layer);
    layer_alpha = lc_emit2(e, LC_MUL, layer_alpha, lc_param(e, opacity));
    lc_value shows = lc_emit2(e, LC_LT, lc_const(e, 0), layer_alpha);
    lc_value result_alpha = lerp(e, base_alpha, lc_const(e, 1), layer_alpha);
    lc_value weight = has_alpha ? lc_emit2(e, LC_DIV, layer_alpha, result_alpha) : layer_alpha;
    for (int c = 0; c < colours; c++) {
        lc_value below = lc_sample(&p, base, c), above = colour_above(&p, layer, base, c);
        lc_value mixed = blend(e, mode, below, above, lc_white(base));
        if (has_alpha && mode != OVER)
            mixed = lerp(e, above, mixed, base_alpha);
        put_where(&p, shows, lerp(e, below, mixed, weight), base, c);
    }
    if (has_alpha)
        put_where(&p, shows, lc_emit2(e, LC_MUL, result_alpha, lc_param(e, lc_white(base))), base,
                  colours);
    lc_node *node = lc_point_end_at(&p, base->device, base->shape.width, base->shape.height);
    return lc_set_white(call, node, lc_white(base));
}

static lc_status composite(lc_call *call)
{
    lc_node *base = call->arg[0].image, *overlay = call->arg[1].image;
    overlap x = overlap_of(call->opt[LEFT].number, overlay->shape.width, base->shape.width);
    overlap y = overlap_of(call->opt[TOP].number, overlay->shape.height, base->shape.height);
    double opacity = call->opt[OPACITY].number;
    /* With no overlap, lay one invisible pixel instead: the usual kernel then serves. */
    if (x.count == 0 || y.count == 0) {
        x = y = (overlap){.count = 1};
        opacity = 0;
    }
    lc_node *layer = make_layer(call, overlay, base->shape, x, y);
    return lc_add_result(call, layer ? lay_over(call, base, layer, opacity) : NULL);
}

const lc_op lc_op_composite = {
    {.name = "composite",
     .doc = "Lays another image over this one, whose size, type, channels and white the result "
            "keeps. What falls outside is cut off.",
     .params = {LC_SELF,
                {"overlay", LC_IMAGE,
                 "grey or colour, opaque if it has no alpha; its white is scaled to the image's"}},
     .options = {LC_TYPE_OPTION, [LEFT] = {"x", LC_WHOLE, "of its left edge; may be negative"},
                 [TOP] = {"y", LC_WHOLE, "of its top edge; may be negative"},
                 [OPACITY] = {"opacity", LC_NUMBER, "multiplies its alpha; 1 if left out",
                              .preset = 1, .max = 1},
                 [MODE] = {"mode", LC_CHOICE, "how colours blend; \"over\" if left out",
                           .choices =
                               (const char *const[]){"over", "multiply", "screen", "add", NULL}}}},
    composite};
