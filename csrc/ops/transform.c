#include "ops/transform.h"

#include <string.h>

const char *const lc_border_names[] = {
    [LC_REPLICATE] = "replicate", [LC_MIRROR] = "mirror", [LC_WRAP] = "wrap", NULL};

lc_status lc_read_axes(lc_call *call, const lc_arg *arg, double out[2])
{
    if (arg->kind == LC_LIST && arg->count != 2)
        return lc_refuse(call, "%s must be a number, or two for x and y, got a list of %d",
                         arg->name, arg->count);
    for (int axis = 0; axis < 2; axis++)
        out[axis] = lc_channel_value(arg, axis);
    return LC_OK;
}

lc_status lc_read_border(lc_call *call, const lc_arg *option, const lc_node *image,
                         lc_border_mode usual, lc_border *out)
{
    lc_shape shape = image->shape;
    LC_TRY(lc_check_pixel(call, option, shape.channels));
    int mode = option->kind == LC_CHOICE ? option->whole : option->kind ? LC_CONSTANT : (int)usual;
    *out = (lc_border){mode, shape.width, shape.height, {0}};
    for (int c = 0; mode == LC_CONSTANT && c < shape.channels; c++) {
        double value = lc_nearest_in_type(lc_channel_value(option, c), shape.type);
        out->value[c] =
            lc_types[shape.type].computes_as_int ? (unsigned)(int)value : lc_bits((float)value);
    }
    return LC_OK;
}

lc_node *lc_add_transform(lc_call *call, const lc_transform *transform, const void *definition,
                          size_t definition_size, lc_shape shape, lc_node *const *inputs,
                          int input_count)
{
    lc_device *device = inputs[0] ? inputs[0]->device : NULL;
    lc_node *node =
        lc_add_node(call, device, LC_TRANSFORM, shape, inputs, input_count, definition_size);
    if (!node)
        return NULL;
    node->transform = transform;
    node->definition = definition ? memcpy(lc_node_extra(node), definition, definition_size) : NULL;
    return lc_set_white(call, node, lc_white(inputs[0]));
}

lc_status lc_add_filter(lc_call *call, const lc_transform *transform, const void *definition,
                        size_t definition_size)
{
    lc_node *image = call->arg[0].image;
    lc_shape shape = image->shape;
    shape.type = lc_result_type(call, shape.type);
    return lc_add_result(
        call, lc_add_transform(call, transform, definition, definition_size, shape, &image, 1));
}
