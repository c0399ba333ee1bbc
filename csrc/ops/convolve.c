/* Filters given by a matrix. They treat alpha as any other channel. */
#include "ops/separable.h"
#include "ops/sums.h"

enum { BORDER = LC_OPT_TYPE + 1, SCALE, OFFSET, AXIS = SCALE };
enum { STENCIL_SIDE = 7 };

static lc_status begin(lc_call *call, lc_summand *out)
{
    return lc_summand_of(call, call->arg[0].image, false, &call->opt[BORDER], LC_REPLICATE, out);
}

static lc_node *stencil(lc_call *call, lc_summand *summand)
{
    lc_shape shape = summand->image->shape;
    summand->skeleton.kind = LC_SKELETON_STENCIL;
    return lc_skeleton_node(call, &summand->skeleton,
                            lc_sums_shape(summand, shape.width, shape.height), &summand->input, 1);
}

static lc_node *weighted_sums(lc_call *call, lc_summand *summand, const float *weights, int across,
                              int down)
{
    lc_filter *filter = &summand->skeleton.filter;
    *filter = (lc_filter){LC_DENSE, lc_sum_for(summand, across * down), across / 2, down / 2};
    if (filter->combine == LC_DOUBLE_SUM || across > STENCIL_SIDE || down > STENCIL_SIDE)
        return lc_filter_rows(call, summand->input, summand->skeleton, weights);
    memcpy(filter->weights, weights, across * down * sizeof *weights);
    return stencil(call, summand);
}

static lc_node *scaled(lc_call *call, lc_node *sums, lc_type type)
{
    if (!sums)
        return NULL;
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, type);
    for (int c = 0; c < sums->shape.channels; c++) {
        lc_value v = lc_sample(&p, sums, c);
        if (call->opt[SCALE].kind)
            v = lc_emit2(e, LC_DIV, v, lc_param(e, call->opt[SCALE].number));
        if (call->opt[OFFSET].kind)
            v = lc_emit2(e, LC_ADD, v, lc_param(e, call->opt[OFFSET].number));
        lc_put(&p, v);
    }
    return lc_cling(lc_point_end(&p));
}

static lc_status convolve(lc_call *call)
{
    const lc_arg *matrix = &call->arg[1];
    int across = matrix->columns, down = matrix->count;
    if (across % 2 == 0 || down % 2 == 0)
        return lc_refuse(call,
                         "the matrix is %d wide and %d high, and needs odd sides to have a centre",
                         across, down);
    if (LC_MAX(across, down) / 2 > LC_MAX_RADIUS)
        return lc_refuse(call, "the matrix is %d wide and %d high, and the largest radius is %d",
                         across, down, LC_MAX_RADIUS);
    if ((float)call->opt[SCALE].number == 0)
        return lc_refuse(call, "scale is %g, and must not be 0: it divides",
                         call->opt[SCALE].number);
    lc_summand summand;
    LC_TRY(begin(call, &summand));
    float *weights = lc_scratch(call, across * down, sizeof *weights);
    if (!weights)
        return call->err->status;
    for (int i = 0; i < across * down; i++)
        if (isinf(weights[i] = (float)matrix->values[i]))
            return lc_refuse(call, "the matrix holds %g, which is too large for f32",
                             matrix->values[i]);
    lc_node *sums = weighted_sums(call, &summand, weights, across, down);
    return lc_give(call, scaled(call, sums, lc_result_type(call, summand.image->shape.type)));
}

const lc_op lc_op_convolve = {
    {.name = "convolve",
     .doc =
         "The weighted sum of each pixel's surroundings, with the matrix laid on the image as it "
         "is written.",
     .params = {LC_SELF, {"matrix", LC_ROWS, "rows of weights; both sides odd"}},
     .options = {LC_TYPE_OPTION, [BORDER] = LC_BORDER_OPTION("\"replicate\""),
                 [SCALE] = {"scale", LC_NUMBER, "divides the sum", .preset = 1},
                 [OFFSET] = {"offset", LC_NUMBER, "is then added"}}},
    convolve};

static lc_status sobel(lc_call *call)
{
    static const float masks[2][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1},
                                      {-1, -2, -1, 0, 0, 0, 1, 2, 1}};
    const lc_arg *axis = &call->opt[AXIS];
    lc_summand summand;
    LC_TRY(begin(call, &summand));
    lc_type type = lc_result_type(call, axis->kind ? LC_F32 : summand.image->shape.type);
    bool to_bytes = type == LC_U8 && summand.skeleton.finite;
    summand.skeleton.filter = (lc_filter){to_bytes ? LC_SOBEL_TO_BYTES : LC_SOBEL, LC_SUM, 1, 1};
    lc_node *sums = axis->kind ? weighted_sums(call, &summand, masks[axis->whole], 3, 3)
                               : stencil(call, &summand);
    return lc_give(call, lc_from_sums(call, &summand, sums, type));
}

const lc_op lc_op_sobel = {
    {.name = "sobel",
     .doc = "The strength of edges: `sqrt(gx^2 + gy^2)` of Sobel's unscaled 3x3 masks.",
     .params = {LC_SELF},
     .options = {LC_TYPE_OPTION, [BORDER] = LC_BORDER_OPTION("\"replicate\""),
                 [AXIS] = {"axis", LC_CHOICE,
                           "gives that gradient alone, as f32: positive where values rise to the "
                           "right or downwards",
                           .choices = (const char *const[]){"x", "y", NULL}}}},
    sobel};
