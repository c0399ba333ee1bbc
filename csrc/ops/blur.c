/* Blurs, and sharpening by one. */
#include "ops/convert.h"
#include "ops/separable.h"
#include "ops/sums.h"

enum { BORDER = LC_OPT_ALPHA + 1, RADIUS };

/* clang-format off */
#define BLUR_OPTIONS LC_TYPE_OPTION, LC_ALPHA_OPTION, LC_BORDER_OPTION("\"replicate\"")
#define GAUSSIAN_OPTIONS \
    {BLUR_OPTIONS, {"radius", LC_WHOLE, "`ceil(3 * sigma)` if left out", .max = LC_MAX_RADIUS}}
/* clang-format on */

static double bell(int distance, double sigma)
{
    return distance == 0 ? 1 : exp(-0.5 * (distance / sigma) * (distance / sigma));
}

/* An infinite sigma makes a box. */
static lc_node *blurred(lc_call *call, double sigma, int radius, lc_type type)
{
    lc_node *image = call->arg[0].image;
    lc_summand summand;
    if (lc_summand_of(call, image, lc_weighs_alpha(call, image), &call->opt[BORDER], LC_REPLICATE,
                      &summand) != LC_OK)
        return NULL;
    if (radius == 0 || sigma == 0)
        return lc_cast(call, image, type);
    int taps = 2 * radius + 1;
    double *exact = lc_scratch(call, taps, sizeof *exact), total = 0;
    float *weights = exact ? lc_scratch(call, taps, sizeof *weights) : NULL;
    if (!weights)
        return NULL;
    for (int i = 0; i < taps; i++)
        total += exact[i] = bell(i - radius, sigma);
    for (int i = 0; i < taps; i++)
        exact[i] /= total;
    lc_combine combine = lc_sum_for(&summand, taps);
    lc_round_weights(exact, taps, combine, weights);
    lc_node *sums = lc_separable(call, summand.input, summand.skeleton, combine, weights, radius);
    return lc_from_sums(call, &summand, sums, type);
}

static lc_node *gaussian(lc_call *call, lc_type type)
{
    double sigma = call->arg[1].number;
    double radius = call->opt[RADIUS].kind ? call->opt[RADIUS].number : ceil(3 * sigma);
    if (radius <= LC_MAX_RADIUS)
        return blurred(call, sigma, (int)radius, type);
    (void)lc_refuse(call, "a sigma of %g needs a radius of %.0f, and the largest is %d", sigma,
                    radius, LC_MAX_RADIUS);
    return NULL;
}

static lc_status blur(lc_call *call)
{
    return lc_give(call, gaussian(call, lc_result_type(call, call->arg[0].image->shape.type)));
}

const lc_op lc_op_blur = {
    {.name = "blur",
     .doc = "A Gaussian blur. Colour is weighted by alpha.",
     .params = {LC_SELF,
                {"sigma", LC_NUMBER, "the standard deviation, in pixels", .max = LC_MAX_SIDE}},
     .options = GAUSSIAN_OPTIONS},
    blur};

static lc_status box_blur(lc_call *call)
{
    lc_type type = lc_result_type(call, call->arg[0].image->shape.type);
    return lc_give(call, blurred(call, INFINITY, call->arg[1].whole, type));
}

const lc_op lc_op_box_blur = {{.name = "box_blur",
                               .doc = "The mean of a square. Colour is weighted by alpha.",
                               .params = {LC_SELF, LC_RADIUS(LC_MAX_RADIUS)},
                               .options = {BLUR_OPTIONS}},
                              box_blur};

static lc_status sharpen(lc_call *call)
{
    lc_node *image = call->arg[0].image, *soft = gaussian(call, LC_F32);
    if (!soft)
        return call->err->status;
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, lc_result_type(call, image->shape.type));
    int colours = lc_colours(call, image);
    lc_value amount = lc_param(e, call->arg[2].number);
    for (int c = 0; c < image->shape.channels; c++) {
        lc_value v = lc_sample(&p, image, c);
        lc_value detail = lc_emit2(e, LC_SUB, v, lc_sample(&p, soft, c));
        if (c < colours && colours < image->shape.channels) { /* hidden colour has no blur */
            lc_value zero = lc_const(e, 0),
                     shows = lc_emit2(e, LC_LT, zero, lc_sample(&p, soft, colours));
            detail = lc_emit3(e, LC_SELECT, shows, detail, zero);
        }
        lc_put(&p, lc_emit3(e, LC_FMA, amount, detail, v));
    }
    return lc_give(call, lc_cling(lc_point_end(&p)));
}

const lc_op lc_op_sharpen = {
    {.name = "sharpen",
     .doc = "An unsharp mask: `v + amount * (v - blur)`.",
     .params = {LC_SELF,
                {"sigma", LC_NUMBER, "of the blur; 1 if left out", true, 1, .max = LC_MAX_SIDE},
                {"amount", LC_NUMBER, "1 if left out", true, 1}},
     .options = GAUSSIAN_OPTIONS},
    sharpen};
