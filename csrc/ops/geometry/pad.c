#include "lower/geometry.h"
#include "ops/transform.h"

enum { LEFT = 1, TOP, RIGHT, BOTTOM };
enum { BORDER };

static lc_status pad(lc_call *call)
{
    const lc_arg *arg = call->arg;
    lc_node *image = arg[0].image;
    lc_padding padding = {.left = arg[LEFT].whole, .top = arg[TOP].whole};
    LC_TRY(lc_read_border(call, &call->opt[BORDER], image, LC_CONSTANT, &padding.border));
    lc_shape shape = image->shape;
    shape.width += arg[LEFT].whole + arg[RIGHT].whole;
    shape.height += arg[TOP].whole + arg[BOTTOM].whole;
    return lc_add_result(call, lc_add_transform(call, &lc_transform_padding, &padding,
                                                sizeof padding, shape, &image, 1));
}

const lc_op lc_op_pad = {
    {.name = "pad",
     .doc = "Adds a margin.",
     .params = {LC_SELF, [LEFT] = {"left", LC_WHOLE, "columns added", .max = LC_MAX_SIDE},
                [TOP] = {"top", LC_WHOLE, "rows added", .max = LC_MAX_SIDE},
                [RIGHT] = {"right", LC_WHOLE, "columns added", .max = LC_MAX_SIDE},
                [BOTTOM] = {"bottom", LC_WHOLE, "rows added", .max = LC_MAX_SIDE}},
     .options = {[BORDER] = LC_BORDER_OPTION("0")}},
    pad};
