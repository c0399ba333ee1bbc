/* One image over another. The overlay is cut to the overlap and padded with transparent pixels to
 * the base's size, and the blend fuses with that pad. */
#include "ops/convert.h"
#include "ops/geometry.h"
#include "ops/skeleton.h"

enum { LEFT = LC_OPT_TYPE + 1, TOP, OPACITY, MODE };
enum { OVER, MULTIPLY, SCREEN, ADD };

/* Along one axis, the overlay's pixels `first` to `first + count` land from `at`. */
typedef struct {
    int first, count, at;
} overlap;

static overlap overlap_of(double offset, int overlay_side, int base_side)
{
    double begin = fmax(offset, 0), end = fmin(offset + overlay_side, base_side);
    return begin < end ? (overlap){(int)(begin - offset), (int)(end - begin), (int)begin}
                       : (overlap){0};
}

/* The overlay as large as `base`, and with alpha. */
static lc_node *place(lc_call *call, lc_node *overlay, lc_shape base, overlap x, overlap y)
{
    int channels = LC_ROUND_UP(overlay->shape.channels, 2);
    lc_node *part = lc_crop(call, overlay, x.first, y.first, x.count, y.count);
    part = lc_with_channels(call, part, channels);
    lc_skeleton pad = {.kind = LC_SKELETON_PAD,
                       .border = {LC_CONSTANT, x.count, y.count, {0}},
                       .pad = {x.at, y.at}};
    lc_shape shape = {base.width, base.height, channels, overlay->shape.type};
    return lc_skeleton_node(call, &pad, shape, &part, 1);
}

/* Exactly `a` where t is 0, and `b` where it is 1. */
static lc_value between(lc_expr *e, lc_value a, lc_value b, lc_value t)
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
                            : between(e, below, lc_param(e, white), share);
}

/* The overlay's value for the base's channel c, in the base's units. */
static lc_value colour_above(lc_point *p, lc_node *layer, const lc_node *base, int c)
{
    bool is_colour = layer->shape.channels > 2;
    lc_value v = is_colour && base->shape.channels <= 2 ? lc_weighted_sum(p, layer, lc_bt601, 3)
                                                        : lc_sample(p, layer, is_colour ? c : 0);
    return lc_emit2(p->e, LC_MUL, v, lc_param(p->e, base->white / layer->white));
}

/* Adds channel c: `value` where the overlay `shows`, else the base's sample untouched. */
static void put_where(lc_point *p, lc_value shows, lc_value value, lc_node *base, int c)
{
    lc_value changed = lc_fitted(p, value), kept = lc_moved(p, base, c);
    lc_opcode select = p->type == LC_I32 ? LC_ISELECT : LC_SELECT;
    lc_output(p->e, lc_emit3(p->e, select, shows, changed, kept));
}

/* The blend counts only as far as the base covers; elsewhere the overlay's own colour shows. */
static lc_node *lay_over(lc_call *call, lc_node *base, lc_node *layer, double opacity)
{
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, lc_result_type(call, base->shape.type));
    bool has_alpha = lc_has_alpha(base);
    int colours = base->shape.channels - has_alpha, mode = call->opt[MODE].whole;
    lc_value under = has_alpha ? lc_unit_alpha(&p, base) : lc_const(e, 1),
             over = lc_unit_alpha(&p, layer);
    over = lc_emit2(e, LC_MUL, over, lc_param(e, opacity));
    lc_value shows = lc_emit2(e, LC_LT, lc_const(e, 0), over);
    lc_value both = between(e, under, lc_const(e, 1), over);
    lc_value weight = has_alpha ? lc_emit2(e, LC_DIV, over, both) : over;
    for (int c = 0; c < colours; c++) {
        lc_value below = lc_sample(&p, base, c), above = colour_above(&p, layer, base, c);
        lc_value mixed = blend(e, mode, below, above, base->white);
        if (has_alpha && mode != OVER)
            mixed = between(e, above, mixed, under);
        put_where(&p, shows, between(e, below, mixed, weight), base, c);
    }
    if (has_alpha)
        put_where(&p, shows, lc_emit2(e, LC_MUL, both, lc_param(e, base->white)), base, colours);
    lc_node *node = lc_point_end_at(&p, base->device, base->shape.width, base->shape.height);
    return lc_whiten(node, base->white);
}

static lc_status composite(lc_call *call)
{
    lc_node *base = call->arg[0].image, *overlay = call->arg[1].image;
    overlap x = overlap_of(call->opt[LEFT].number, overlay->shape.width, base->shape.width);
    overlap y = overlap_of(call->opt[TOP].number, overlay->shape.height, base->shape.height);
    double opacity = call->opt[OPACITY].number;
    if (x.count == 0 || y.count == 0) { /* one unseen pixel, so that the kernel stays the same */
        x = y = (overlap){.count = 1};
        opacity = 0;
    }
    lc_node *layer = place(call, overlay, base->shape, x, y);
    return lc_give(call, layer ? lay_over(call, base, layer, opacity) : NULL);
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
