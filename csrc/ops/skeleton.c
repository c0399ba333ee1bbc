#include "ops/skeleton.h"

const char *const lc_border_names[] = {
    [LC_REPLICATE] = "replicate", [LC_MIRROR] = "mirror", [LC_WRAP] = "wrap", NULL};

lc_status lc_read_border(lc_call *call, const lc_arg *option, const lc_node *image,
                         lc_border_mode usual, lc_border *out)
{
    lc_shape shape = image->shape;
    LC_TRY(lc_check_pixel(call, option, shape.channels));
    int mode = option->kind == LC_CHOICE ? option->whole : option->kind ? LC_CONSTANT : (int)usual;
    *out = (lc_border){mode, shape.width, shape.height, {0}};
    for (int c = 0; mode == LC_CONSTANT && c < shape.channels; c++) {
        double value = lc_fit(lc_channel_value(option, c), shape.type);
        out->value[c] = shape.type == LC_I32 ? (unsigned)(int)value : lc_bits((float)value);
    }
    return LC_OK;
}

lc_node *lc_skeleton_node(lc_call *call, const lc_skeleton *skeleton, lc_shape shape,
                          lc_node *const *inputs, int input_count)
{
    if (!inputs[0])
        return NULL;
    lc_node *node =
        lc_make(call, inputs[0]->device, LC_SKELETON, shape, inputs, input_count, sizeof *skeleton);
    if (!node)
        return NULL;
    node->skeleton = memcpy(lc_node_extra(node), skeleton, sizeof *skeleton);
    node->table_count = input_count - 1;
    return lc_whiten(node, inputs[0]->white);
}

lc_node *lc_cling(lc_node *node)
{
    if (node)
        node->clings = true;
    return node;
}

/* Rows of this many words have no padding, so a table of any length is one run of memory. */
enum { TABLE_WIDTH = 256 };

void *lc_table_begin(lc_call *call, const lc_node *input, size_t words, lc_node **node)
{
    lc_shape shape = {TABLE_WIDTH, (int)LC_DIV_UP(words, TABLE_WIDTH), 1, LC_F32};
    *node = input ? lc_blank(call, input->device, shape) : NULL;
    return *node ? lc_scratch(call, shape.height, lc_row_size(shape)) : NULL;
}

lc_node *lc_table_end(lc_call *call, lc_node *node, void *table)
{
    return lc_upload_into(call, node, &(lc_pixels){node->shape, table, lc_row_size(node->shape)});
}
