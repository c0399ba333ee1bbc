/* An operation that uses the skeleton, and its lowering. */
#include "ops/transform.h"
#include "skeletons/list.h"

static lc_task *lower_integral(const lc_lowering *lowering)
{
    lc_shape shape = lowering->node->shape;
    lc_task *workspace = lc_add_task(lowering, LC_TASK_WORKSPACE, shape, NULL, 0);
    lc_task *sums = lc_add_skeleton(
        lowering, &(lc_skeleton_use){&lc_skeleton_integral, shape, {lowering->inputs[0]}});
    if (!workspace || !sums)
        return NULL;
    sums->extra_output = workspace;
    sums->bytes_written = 2 * lc_packed_size(shape);
    return sums;
}

static lc_status integral(lc_call *call)
{
    static const lc_transform transform = {lower_integral};
    lc_node *image = call->arg[0].image;
    lc_shape shape = image->shape;
    if (shape.type != LC_U8 || shape.channels != 1)
        return lc_refuse(call, "the image must have one channel of u8");
    shape.type = LC_I32;
    return lc_add_result(call, lc_add_transform(call, &transform, NULL, 0, shape, &image, 1));
}

const lc_op lc_op_integral = {
    {.name = "integral", .doc = "The summed-area table, modulo 2^32.", .params = {LC_SELF}},
    integral};
