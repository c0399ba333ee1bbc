/* Filters that pick one sample of a square by its order. The skeletons compare samples' bits as
 * ints, which is right for every type but f32; that goes through them as its ranks. */
#include "ops/convert.h"
#include "ops/separable.h"

enum { BORDER = LC_OPT_TYPE + 1, MAX_MEDIAN_RADIUS = 15 };

/* Filters `input`, given a skeleton with its border. */
typedef lc_node *ranker(lc_call *call, lc_node *input, lc_skeleton skeleton, int radius);

static lc_node *each_sample(lc_call *call, lc_node *image, lc_opcode opcode, lc_type type)
{
    if (!image)
        return NULL;
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, type);
    for (int c = 0; c < image->shape.channels; c++)
        lc_put(&p, lc_emit1(e, opcode, lc_sample(&p, image, c)));
    return lc_point_end(&p);
}

static lc_status rank_filter(lc_call *call, ranker *filter)
{
    lc_node *image = call->arg[0].image;
    lc_type type = lc_result_type(call, image->shape.type);
    int radius = call->arg[1].whole;
    lc_skeleton skeleton = {0};
    LC_TRY(lc_read_border(call, &call->opt[BORDER], image, LC_REPLICATE, &skeleton.border));
    if (radius == 0)
        return lc_give(call, lc_cast(call, image, type));
    if (image->shape.type != LC_F32)
        return lc_give(call, lc_cling(lc_cast(call, filter(call, image, skeleton, radius), type)));

    for (int c = 0; c < image->shape.channels; c++)
        skeleton.border.value[c] = lc_to_rank(lc_float(skeleton.border.value[c]));
    lc_node *ranks = each_sample(call, image, LC_TO_RANK, LC_I32);
    ranks = ranks ? filter(call, ranks, skeleton, radius) : NULL;
    return lc_give(call, lc_cling(each_sample(call, ranks, LC_FROM_RANK, type)));
}

static lc_node *extreme(lc_call *call, lc_node *input, lc_skeleton skeleton, int radius,
                        lc_combine combine)
{
    float *ones = lc_scratch(call, 2 * radius + 1, sizeof *ones);
    for (int i = 0; ones && i <= 2 * radius; i++)
        ones[i] = 1;
    return ones ? lc_separable(call, input, skeleton, combine, ones, radius) : NULL;
}

static lc_node *erode(lc_call *call, lc_node *input, lc_skeleton skeleton, int radius)
{
    return extreme(call, input, skeleton, radius, LC_LEAST);
}

static lc_node *dilate(lc_call *call, lc_node *input, lc_skeleton skeleton, int radius)
{
    return extreme(call, input, skeleton, radius, LC_GREATEST);
}

static lc_node *median(lc_call *call, lc_node *input, lc_skeleton skeleton, int radius)
{
    skeleton.kind = radius == 1 ? LC_SKELETON_STENCIL : LC_SKELETON_MEDIAN;
    skeleton.filter = (lc_filter){LC_MEDIAN_OF_NINE, .x_radius = radius, .y_radius = radius};
    return lc_skeleton_node(call, &skeleton, input->shape, &input, 1);
}

#define RANK_FILTER(id, what, most)                                                                \
    static lc_status build_##id(lc_call *call)                                                     \
    {                                                                                              \
        return rank_filter(call, id);                                                              \
    }                                                                                              \
    const lc_op lc_op_##id = {                                                                     \
        {.name = #id,                                                                              \
         .doc =                                                                                    \
             "The " what " of a square, in each channel by itself. NaN counts as the greatest.",   \
         .params = {LC_SELF, LC_RADIUS(most)},                                                     \
         .options = {LC_TYPE_OPTION, LC_BORDER_OPTION("\"replicate\"")}},                          \
        build_##id}

RANK_FILTER(median, "middle value", MAX_MEDIAN_RADIUS);
RANK_FILTER(erode, "least value", LC_MAX_RADIUS);
RANK_FILTER(dilate, "greatest value", LC_MAX_RADIUS);
