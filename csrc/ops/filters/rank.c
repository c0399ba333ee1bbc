/* Filters that pick one sample of a square by its order. */
#include "lower/filters.h"
#include "ops/pixels/convert.h"
#include "ops/transform.h"

enum { BORDER = LC_OPT_TYPE + 1 };
enum { MAX_MEDIAN_RADIUS = 15 };

static lc_status rank_filter(lc_call *call, int rank)
{
    lc_node *image = call->arg[0].image;
    lc_rank_filter filter = {.rank = rank, .radius = call->arg[1].whole};
    LC_TRY(lc_read_border(call, &call->opt[BORDER], image, LC_REPLICATE, &filter.border));
    if (filter.radius == 0)
        return lc_add_result(call, lc_cast(call, image, lc_result_type(call, image->shape.type)));
    return lc_add_filter(call, &lc_transform_rank_filter, &filter, sizeof filter);
}

#define RANK_FILTER(id, rank, what, most)                                                          \
    static lc_status build_##id(lc_call *call)                                                     \
    {                                                                                              \
        return rank_filter(call, rank);                                                            \
    }                                                                                              \
    const lc_op lc_op_##id = {                                                                     \
        {.name = #id,                                                                              \
         .doc =                                                                                    \
             "The " what " of a square, in each channel by itself. NaN counts as the greatest.",   \
         .params = {LC_SELF, LC_RADIUS(most)},                                                     \
         .options = {LC_TYPE_OPTION, [BORDER] = LC_BORDER_OPTION("\"replicate\"")}},               \
        build_##id}

RANK_FILTER(median, LC_RANK_MEDIAN, "middle value", MAX_MEDIAN_RADIUS);
RANK_FILTER(erode, LC_RANK_LEAST, "least value", LC_MAX_RADIUS);
RANK_FILTER(dilate, LC_RANK_GREATEST, "greatest value", LC_MAX_RADIUS);
