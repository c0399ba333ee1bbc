/* Colour spaces form a tree with sRGB at its root. Each knows the way to its parent and back.
 * The formulas are arranged so that white stays exactly white, and grey exactly neutral. */
#include "ops/convert.h"

enum { SRGB, LINEAR, HSV, YCBCR, LAB };
static const char *const space_names[] = {"srgb", "linear", "hsv", "ycbcr", "lab", NULL};

typedef struct {
    lc_value v[3];
} colour;

static lc_value with(lc_expr *e, lc_opcode opcode, lc_value v, double constant)
{
    return lc_emit2(e, opcode, v, lc_const(e, (float)constant));
}

/* v * factor + w */
static lc_value add_scaled(lc_expr *e, lc_value v, double factor, lc_value w)
{
    return lc_emit3(e, LC_FMA, v, lc_const(e, (float)factor), w);
}

static lc_value line(lc_expr *e, lc_value v, double slope, double offset)
{
    return add_scaled(e, v, slope, lc_const(e, (float)offset));
}

/* `low` where v is at most `knee`, else `high`. */
static lc_value either(lc_expr *e, lc_value v, double knee, lc_value low, lc_value high)
{
    return lc_emit3(e, LC_SELECT, with(e, LC_LE, v, knee), low, high);
}

/* A weighted sum whose middle weight makes the total 1. */
static lc_value average(lc_expr *e, colour in, double first, double last)
{
    lc_value sum = add_scaled(e, lc_emit2(e, LC_SUB, in.v[0], in.v[1]), first, in.v[1]);
    return add_scaled(e, lc_emit2(e, LC_SUB, in.v[2], in.v[1]), last, sum);
}

static colour srgb_to_linear(lc_expr *e, colour in)
{
    for (lc_value *v = in.v; v < in.v + 3; v++) {
        lc_value curve = with(e, LC_POW, line(e, with(e, LC_SUB, *v, 1), 1 / 1.055, 1), 2.4);
        *v = either(e, *v, 0.04045, with(e, LC_MUL, *v, 1 / 12.92), curve);
    }
    return in;
}

static colour linear_to_srgb(lc_expr *e, colour in)
{
    for (lc_value *v = in.v; v < in.v + 3; v++) {
        lc_value curve = line(e, with(e, LC_SUB, with(e, LC_POW, *v, 1 / 2.4), 1), 1.055, 1);
        *v = either(e, *v, 0.0031308, with(e, LC_MUL, *v, 12.92), curve);
    }
    return in;
}

/* a / b, or 0 where b is. */
static lc_value share(lc_expr *e, lc_value a, lc_value b)
{
    lc_value ratio = lc_emit2(e, LC_DIV, a, b);
    return lc_emit3(e, LC_SELECT, with(e, LC_EQ, b, 0), b, ratio);
}

static colour srgb_to_hsv(lc_expr *e, colour in)
{
    const lc_value *v = in.v;
    lc_value high = lc_emit2(e, LC_MAXIMUM, lc_emit2(e, LC_MAXIMUM, v[0], v[1]), v[2]);
    lc_value low = lc_emit2(e, LC_MINIMUM, lc_emit2(e, LC_MINIMUM, v[0], v[1]), v[2]);
    lc_value chroma = lc_emit2(e, LC_SUB, high, low);

    /* The hue of the largest primary, and how far the other two pull away from it. */
    lc_value primary = lc_const(e, 240), pull = lc_emit2(e, LC_SUB, v[0], v[1]);
    for (int c = 1; c >= 0; c--) {
        lc_value is_largest = lc_emit2(e, LC_EQ, v[c], high);
        primary = lc_emit3(e, LC_SELECT, is_largest, lc_const(e, 120 * (float)c), primary);
        lc_value own = lc_emit2(e, LC_SUB, v[c + 1], v[(c + 2) % 3]);
        pull = lc_emit3(e, LC_SELECT, is_largest, own, pull);
    }
    lc_value hue = add_scaled(e, share(e, pull, chroma), 60, primary);
    lc_value turned = with(e, LC_MINIMUM, with(e, LC_ADD, hue, 360), nextafterf(360, 0));
    hue = lc_emit3(e, LC_SELECT, with(e, LC_LT, hue, 0), turned, hue);
    return (colour){{hue, share(e, chroma, high), high}};
}

static colour hsv_to_srgb(lc_expr *e, colour in)
{
    colour out;
    lc_value chroma = lc_emit2(e, LC_MUL, in.v[1], in.v[2]);
    lc_value zero = lc_const(e, 0), one = lc_const(e, 1);
    for (int c = 0; c < 3; c++) {
        /* A primary is full within 60 degrees of its own hue, and gone beyond 120. */
        lc_value angle = with(e, LC_SUB, in.v[0], 120 * c);
        lc_value turns = lc_emit1(e, LC_ROUND, with(e, LC_MUL, angle, 1.0 / 360));
        lc_value away = lc_emit1(e, LC_ABS, add_scaled(e, turns, -360, angle));
        lc_value lost = with(e, LC_DIV, with(e, LC_SUB, away, 60), 60);
        lost = lc_emit2(e, LC_MUL, lc_emit3(e, LC_CLAMP, lost, zero, one), chroma);
        out.v[c] = lc_emit2(e, LC_SUB, in.v[2], lost);
    }
    return out;
}

static colour srgb_to_ycbcr(lc_expr *e, colour in)
{
    lc_value y = average(e, in, lc_bt601[0], lc_bt601[2]);
    lc_value cb = line(e, lc_emit2(e, LC_SUB, in.v[2], y), 0.5 / (1 - lc_bt601[2]), 0.5);
    lc_value cr = line(e, lc_emit2(e, LC_SUB, in.v[0], y), 0.5 / (1 - lc_bt601[0]), 0.5);
    return (colour){{y, cb, cr}};
}

static colour ycbcr_to_srgb(lc_expr *e, colour in)
{
    const double *w = lc_bt601, red = 2 * (1 - w[0]), blue = 2 * (1 - w[2]);
    lc_value y = in.v[0], cb = with(e, LC_SUB, in.v[1], 0.5), cr = with(e, LC_SUB, in.v[2], 0.5);
    lc_value r = add_scaled(e, cr, red, y), b = add_scaled(e, cb, blue, y);
    lc_value g = add_scaled(e, cr, -red * w[0] / w[1], add_scaled(e, cb, -blue * w[2] / w[1], y));
    return (colour){{r, g, b}};
}

/* XYZ is taken as a share of D65's, so that each row of its matrices adds up to 1. These are the
 * rows' first and last weights. */
#define D65_X 0.95047
#define D65_Z 1.08883
static const double to_xyz[3][2] = {{0.4124564 / D65_X, 0.1804375 / D65_X},
                                    {0.2126729, 0.0721750},
                                    {0.0193339 / D65_Z, 0.9503041 / D65_Z}};
static const double from_xyz[3][2] = {{3.2404542 * D65_X, -0.4985314 * D65_Z},
                                      {-0.9692660 * D65_X, 0.0415560 * D65_Z},
                                      {0.0556434 * D65_X, 1.0572252 * D65_Z}};

/* CIE's curve is a line below this knee. It is kept less its value for black, LAB_BLACK. */
#define LAB_KNEE (6.0 / 29)
#define LAB_SLOPE (1 / (3 * LAB_KNEE * LAB_KNEE))
#define LAB_BLACK (4.0 / 29)

static colour linear_to_lab(lc_expr *e, colour in)
{
    lc_value f[3];
    for (int c = 0; c < 3; c++) {
        lc_value t = average(e, in, to_xyz[c][0], to_xyz[c][1]);
        lc_value curve = with(e, LC_SUB, lc_emit1(e, LC_CBRT, t), LAB_BLACK);
        f[c] = either(e, t, pow(LAB_KNEE, 3), with(e, LC_MUL, t, LAB_SLOPE), curve);
    }
    lc_value a = with(e, LC_MUL, lc_emit2(e, LC_SUB, f[0], f[1]), 500);
    lc_value b = with(e, LC_MUL, lc_emit2(e, LC_SUB, f[1], f[2]), 200);
    return (colour){{with(e, LC_MUL, f[1], 116), a, b}};
}

static colour lab_to_linear(lc_expr *e, colour in)
{
    colour xyz, out;
    xyz.v[1] = with(e, LC_DIV, in.v[0], 116);
    xyz.v[0] = add_scaled(e, in.v[1], 1.0 / 500, xyz.v[1]);
    xyz.v[2] = add_scaled(e, in.v[2], -1.0 / 200, xyz.v[1]);
    for (lc_value *f = xyz.v; f < xyz.v + 3; f++) {
        lc_value root = with(e, LC_ADD, *f, LAB_BLACK);
        lc_value cube = lc_emit2(e, LC_MUL, lc_emit2(e, LC_MUL, root, root), root);
        *f = either(e, root, LAB_KNEE, with(e, LC_MUL, *f, 1 / LAB_SLOPE), cube);
    }
    for (int c = 0; c < 3; c++)
        out.v[c] = average(e, xyz, from_xyz[c][0], from_xyz[c][1]);
    return out;
}

static const struct {
    int parent; /* comes before its children */
    colour (*from_parent)(lc_expr *e, colour in);
    colour (*to_parent)(lc_expr *e, colour in);
} spaces[] = {[LINEAR] = {SRGB, srgb_to_linear, linear_to_srgb},
              [HSV] = {SRGB, srgb_to_hsv, hsv_to_srgb},
              [YCBCR] = {SRGB, srgb_to_ycbcr, ycbcr_to_srgb},
              [LAB] = {LINEAR, linear_to_lab, lab_to_linear}};

/* Climbs to the nearest space that both descend from, then goes down. */
static colour travel(lc_expr *e, colour in, int from, int to)
{
    int down[LC_COUNT(spaces)], steps = 0;
    while (from != to) {
        if (from > to) {
            in = spaces[from].to_parent(e, in);
            from = spaces[from].parent;
        } else {
            down[steps++] = to;
            to = spaces[to].parent;
        }
    }
    while (steps > 0)
        in = spaces[down[--steps]].from_parent(e, in);
    return in;
}

static lc_status colourspace(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    int from = call->arg[1].whole, to = call->arg[2].whole, channels = image->shape.channels;
    bool is_grey = channels < 3;
    if (is_grey && from > LINEAR)
        return lc_refuse(call, "the image has %d channel%s, and \"%s\" needs 3, or 4 with alpha",
                         channels, channels == 1 ? "" : "s", space_names[from]);
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, LC_F32);
    lc_value white = lc_param(e, image->white), unit[LC_MAX_CHANNELS] = {0};
    for (int c = 0; c < channels; c++)
        unit[c] = lc_emit2(e, LC_DIV, lc_sample(&p, image, c), white);
    colour out =
        travel(e, (colour){{unit[0], unit[is_grey ? 0 : 1], unit[is_grey ? 0 : 2]}}, from, to);
    for (int c = 0; c < (is_grey && to <= LINEAR ? 1 : 3); c++)
        lc_put(&p, out.v[c]);
    if (lc_has_alpha(image))
        lc_put(&p, unit[channels - 1]);
    return lc_give(call, lc_whiten(lc_point_end(&p), 1));
}

const lc_op lc_op_colourspace = {
    {.name = "colourspace",
     .alias = "colorspace",
     .doc = "Divides by white and changes colour space. Gives f32 with white 1: RGB, S, V, alpha "
            "and full-range BT.601 YCbCr in 0..1, hue in degrees, L in 0..100 (D65). Colours "
            "outside the gamut are not clipped. Grey stays one channel in sRGB and linear.",
     .params = {LC_SELF,
                {"from", LC_CHOICE, "the image's space", .choices = space_names},
                {"to", LC_CHOICE, "the result's", .choices = space_names}}},
    colourspace};
