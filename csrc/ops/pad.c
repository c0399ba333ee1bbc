#include "ops/skeleton.h"

enum { LEFT = 1, TOP, RIGHT, BOTTOM };

static lc_status pad(lc_call *call)
{
    const lc_arg *arg = call->arg;
    lc_node *image = arg[0].image;
    lc_skeleton skeleton = {.kind = LC_SKELETON_PAD, .pad = {arg[LEFT].whole, arg[TOP].whole}};
    LC_TRY(lc_read_border(call, &call->opt[0], image, LC_CONSTANT, &skeleton.border));
    lc_shape shape = image->shape;
    shape.width += arg[LEFT].whole + arg[RIGHT].whole;
    shape.height += arg[TOP].whole + arg[BOTTOM].whole;
    return lc_give(call, lc_skeleton_node(call, &skeleton, shape, &image, 1));
}

const lc_op lc_op_pad = {
    {.name = "pad",
     .doc = "Adds a margin.",
     .params = {LC_SELF, [LEFT] = {"left", LC_WHOLE, "columns added", .max = LC_MAX_SIDE},
                [TOP] = {"top", LC_WHOLE, "rows added", .max = LC_MAX_SIDE},
                [RIGHT] = {"right", LC_WHOLE, "columns added", .max = LC_MAX_SIDE},
                [BOTTOM] = {"bottom", LC_WHOLE, "rows added", .max = LC_MAX_SIDE}},
     .options = {LC_BORDER_OPTION("0")}},
    pad};
