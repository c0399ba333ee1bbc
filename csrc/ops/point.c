#include "ops/point.h"

#include <assert.h>

const char lc_type_option_name[] = "type", lc_alpha_option_name[] = "alpha";
const char *const lc_rounding_names[] = {"nearest", "floor", NULL};

lc_expr *lc_point_begin(lc_point *p, lc_call *call, lc_type type)
{
    p->call = call;
    p->type = type;
    p->input_count = p->lookup_count = 0;
    return p->e = lc_draft_begin(&p->draft);
}

/* The index of an image or a table among the node's inputs. It is added if it is not there yet. */
static int input_index(lc_point *p, lc_node *image, bool is_lookup)
{
    int images = p->input_count - p->lookup_count;
    for (int i = is_lookup ? images : 0; i < (is_lookup ? p->input_count : images); i++)
        if (p->inputs[i] == image)
            return i;
    assert(p->input_count < LC_COUNT(p->inputs) && (is_lookup || p->lookup_count == 0));
    p->lookup_count += is_lookup;
    p->inputs[p->input_count] = image;
    return p->input_count++;
}

lc_value lc_sample(lc_point *p, lc_node *image, int c)
{
    return lc_emit_input(p->e, input_index(p, image, false), image->shape, c);
}

lc_value lc_operand(lc_point *p, const lc_arg *arg, int c)
{
    return arg->image ? lc_sample(p, arg->image, c) : lc_param(p->e, lc_channel_value(arg, c));
}

lc_value lc_typed_param(lc_point *p, double value, lc_type type)
{
    value = lc_nearest_in_type(value, type);
    return lc_types[type].computes_as_int ? lc_int_param(p->e, (int32_t)value)
                                          : lc_param(p->e, value);
}

lc_value lc_look_up(lc_point *p, lc_node *table, lc_value index, int c)
{
    if (!lc_is_int(p->e, index))
        index = lc_emit1(p->e, LC_SATURATE_I32, index);
    lc_shape shape = table->shape;
    int input = input_index(p, table, true), channel = shape.channels == 1 ? 0 : c;
    return lc_append(
        p->e,
        (lc_instruction){LC_LOOKUP, lc_types[shape.type].computes_as_int, {index, input, channel}});
}

lc_value lc_round_to_type(lc_point *p, lc_value value)
{
    return lc_emit_rounded(p->e, value, p->type);
}

lc_value lc_sample_as_type(lc_point *p, lc_node *image, int c)
{
    return lc_emit_cast(p->e, lc_sample(p, image, c), image->shape.type, p->type);
}

lc_value lc_operand_as_type(lc_point *p, const lc_arg *arg, int c)
{
    return arg->image ? lc_sample_as_type(p, arg->image, c)
                      : lc_typed_param(p, lc_channel_value(arg, c), p->type);
}

lc_value lc_choose(lc_point *p, lc_value condition, lc_value yes, lc_value no)
{
    lc_opcode select = lc_types[p->type].computes_as_int ? LC_ISELECT : LC_SELECT;
    return lc_emit3(p->e, select, condition, yes, no);
}

void lc_put_channel(lc_point *p, lc_value value)
{
    lc_add_output(p->e, lc_round_to_type(p, value));
}

lc_node *lc_point_end_at(lc_point *p, lc_device *device, int width, int height)
{
    lc_shape shape = {width, height, p->e->output_count, p->type};
    lc_node *node = lc_add_node(p->call, device, LC_POINT, shape, p->inputs, p->input_count,
                                lc_expr_size(p->e));
    if (!node)
        return NULL;
    node->expr = lc_expr_copy(p->e, lc_node_extra(node));
    node->lookup_count = p->lookup_count;
    /* lc_add_node took the largest white of all the inputs, but a table's must not count. */
    return p->lookup_count ? lc_set_white(p->call, node, lc_white(p->inputs[0])) : node;
}

lc_node *lc_point_end(lc_point *p)
{
    const lc_node *first = p->inputs[0];
    return lc_point_end_at(p, first->device, first->shape.width, first->shape.height);
}
