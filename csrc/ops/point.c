#include "ops/point.h"

#include <assert.h>

const char *const lc_rounding_names[] = {"nearest", "floor", NULL};

lc_expr *lc_point_begin(lc_point *p, lc_call *call, lc_type type)
{
    p->call = call;
    p->type = type;
    p->input_count = p->table_count = 0;
    return p->e = lc_draft_begin(&p->draft);
}

static int input_index(lc_point *p, lc_node *image, bool is_table)
{
    int images = p->input_count - p->table_count;
    for (int i = is_table ? images : 0; i < (is_table ? p->input_count : images); i++)
        if (p->inputs[i] == image)
            return i;
    assert(p->input_count < LC_COUNT(p->inputs) && (is_table || p->table_count == 0));
    p->table_count += is_table;
    p->inputs[p->input_count] = image;
    return p->input_count++;
}

lc_value lc_sample(lc_point *p, lc_node *image, int c)
{
    lc_shape shape = image->shape;
    int input = input_index(p, image, false), channel = shape.channels == 1 ? 0 : c;
    return lc_append(p->e, (lc_instruction){LC_INPUT, shape.type == LC_I32, {input, channel}});
}

lc_value lc_operand(lc_point *p, const lc_arg *arg, int c)
{
    return arg->image ? lc_sample(p, arg->image, c) : lc_param(p->e, lc_channel_value(arg, c));
}

lc_value lc_typed_param(lc_point *p, double value, lc_type type)
{
    value = lc_fit(value, type);
    return type == LC_I32 ? lc_int_param(p->e, (int32_t)value) : lc_param(p->e, value);
}

lc_value lc_look_up(lc_point *p, lc_node *table, lc_value index, int c)
{
    if (!lc_is_int(p->e, index))
        index = lc_emit1(p->e, LC_FIT_I32, index);
    lc_shape shape = table->shape;
    int input = input_index(p, table, true), channel = shape.channels == 1 ? 0 : c;
    return lc_append(p->e,
                     (lc_instruction){LC_LOOKUP, shape.type == LC_I32, {index, input, channel}});
}

lc_value lc_fitted(lc_point *p, lc_value value)
{
    switch (p->type) {
    case LC_U8: return lc_emit1(p->e, LC_FIT_U8, value);
    case LC_U16: return lc_emit1(p->e, LC_FIT_U16, value);
    case LC_I32: return lc_is_int(p->e, value) ? value : lc_emit1(p->e, LC_FIT_I32, value);
    default: return lc_as_float(p->e, value);
    }
}

lc_value lc_moved(lc_point *p, lc_node *image, int c)
{
    lc_value value = lc_sample(p, image, c);
    lc_type from = image->shape.type;
    return from == p->type || (from == LC_U8 && p->type == LC_U16) ? value : lc_fitted(p, value);
}

lc_value lc_moved_operand(lc_point *p, const lc_arg *arg, int c)
{
    return arg->image ? lc_moved(p, arg->image, c)
                      : lc_typed_param(p, lc_channel_value(arg, c), p->type);
}

void lc_put(lc_point *p, lc_value value)
{
    lc_output(p->e, lc_fitted(p, value));
}

lc_node *lc_point_end_at(lc_point *p, lc_device *device, int width, int height)
{
    lc_shape shape = {width, height, p->e->output_count, p->type};
    lc_node *node =
        lc_make(p->call, device, LC_POINT, shape, p->inputs, p->input_count, lc_expr_size(p->e));
    if (!node)
        return NULL;
    node->expr = lc_expr_copy(p->e, lc_node_extra(node));
    node->table_count = p->table_count;
    return p->table_count ? lc_whiten(node, p->inputs[0]->white) : node; /* not the table's */
}

lc_node *lc_point_end(lc_point *p)
{
    const lc_node *first = p->inputs[0];
    return lc_point_end_at(p, first->device, first->shape.width, first->shape.height);
}

static int channels_of(const lc_arg *arg)
{
    return arg->image ? arg->image->shape.channels : arg->kind == LC_LIST ? arg->count : 1;
}

lc_status lc_match(lc_call *call, const lc_arg *operands, int count, int *channels)
{
    const lc_node *first = NULL;
    *channels = 1;
    for (const lc_arg *arg = operands; arg < operands + count; arg++) {
        int own = channels_of(arg);
        if (own > LC_MAX_CHANNELS)
            return lc_refuse(call, "%s is a list of %d, and an image has at most %d channels",
                             arg->name, own, LC_MAX_CHANNELS);
        if (own != 1 && *channels != 1 && own != *channels)
            return lc_refuse(
                call, "%d channels do not go with %d: they must be as many, or one of them 1",
                *channels, own);
        *channels = LC_MAX(*channels, own);
        if (!arg->image)
            continue;
        first = first ? first : arg->image;
        lc_shape a = first->shape, b = arg->image->shape;
        if (a.width != b.width || a.height != b.height)
            return lc_refuse(call, "the images are %dx%d and %dx%d, and must be of one size",
                             a.width, a.height, b.width, b.height);
    }
    return first ? LC_OK : lc_refuse(call, "at least one argument must be an image");
}
