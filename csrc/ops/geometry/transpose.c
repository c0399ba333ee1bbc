#include "lower/geometry.h"
#include "ops/geometry/geometry.h"
#include "ops/transform.h"

lc_node *lc_transpose(lc_call *call, lc_node *image)
{
    if (!image)
        return NULL;
    lc_shape shape = image->shape;
    lc_shape turned = {shape.height, shape.width, shape.channels, shape.type};
    return lc_add_transform(call, &lc_transform_transpose, NULL, 0, turned, &image, 1);
}

static lc_status transpose(lc_call *call)
{
    return lc_add_result(call, lc_transpose(call, call->arg[0].image));
}

const lc_op lc_op_transpose = {
    {.name = "transpose", .doc = "Swaps rows and columns.", .params = {LC_SELF}}, transpose};
