#include "ops/geometry.h"
#include "ops/skeleton.h"

lc_node *lc_transpose(lc_call *call, lc_node *image)
{
    if (!image)
        return NULL;
    lc_shape shape = image->shape;
    lc_skeleton skeleton = {.kind = LC_SKELETON_TRANSPOSE,
                            .border = {LC_REPLICATE, shape.width, shape.height}};
    lc_shape turned = {shape.height, shape.width, shape.channels, shape.type};
    return lc_skeleton_node(call, &skeleton, turned, &image, 1);
}

static lc_status transpose(lc_call *call)
{
    return lc_give(call, lc_transpose(call, call->arg[0].image));
}

const lc_op lc_op_transpose = {
    {.name = "transpose", .doc = "Swaps rows and columns.", .params = {LC_SELF}}, transpose};
