#include "ops/separable.h"

static lc_shape combined_shape(const lc_node *input, const lc_skeleton *skeleton)
{
    lc_shape shape = input->shape;
    if (skeleton->filter.combine == LC_SUM || skeleton->filter.combine == LC_DOUBLE_SUM)
        shape.type = LC_F32;
    return shape;
}

lc_node *lc_filter_rows(lc_call *call, lc_node *input, lc_skeleton skeleton, const float *weights)
{
    size_t across = 2 * skeleton.filter.x_radius + 1, down = 2 * skeleton.filter.y_radius + 1;
    size_t padded = LC_ROUND_UP(across, LC_TAP_GROUP);
    lc_node *stored;
    float *table = lc_table_begin(call, input, down * padded, &stored);
    if (!table)
        return NULL;
    for (size_t j = 0; j < down; j++)
        memcpy(table + j * padded, weights + j * across, across * sizeof *weights);
    skeleton.kind = LC_SKELETON_ROWS;
    lc_node *inputs[] = {input, lc_table_end(call, stored, table)};
    return lc_skeleton_node(call, &skeleton, combined_shape(input, &skeleton), inputs, 2);
}

/* Every group of rows has the same weights. */
static lc_node *filter_columns(lc_call *call, lc_node *input, lc_skeleton skeleton,
                               const float *weights)
{
    int radius = skeleton.filter.y_radius, rows = 2 * radius + LC_TAP_GROUP;
    int groups = LC_DIV_UP(input->shape.height, LC_TAP_GROUP), start = 4 * groups;
    lc_node *stored;
    void *table = lc_table_begin(call, input, start + rows * LC_TAP_GROUP, &stored);
    if (!table)
        return NULL;
    for (int g = 0, first = -radius; g < groups; g++, first += LC_TAP_GROUP)
        ((lc_reach *)table)[g] = (lc_reach){first, first + rows, start};
    for (int m = 0; m < LC_TAP_GROUP; m++)
        for (int t = 0; t <= 2 * radius; t++)
            ((float *)table)[start + (m + t) * LC_TAP_GROUP + m] = weights[t];
    skeleton.kind = LC_SKELETON_COLUMNS;
    lc_node *inputs[] = {input, lc_table_end(call, stored, table)};
    return lc_skeleton_node(call, &skeleton, combined_shape(input, &skeleton), inputs, 2);
}

lc_node *lc_separable(lc_call *call, lc_node *input, lc_skeleton skeleton, lc_combine combine,
                      const float *weights, int radius)
{
    /* The largest whose window fits a GPU thread's registers, by channels. */
    static const int in_registers[] = {LC_STENCIL_RADIUS, 8, 6, 8};
    if (!input)
        return NULL;
    skeleton.filter = (lc_filter){LC_SEPARABLE, combine, radius, radius};
    if (combine != LC_DOUBLE_SUM && radius <= in_registers[input->shape.channels - 1]) {
        skeleton.kind = LC_SKELETON_STENCIL;
        memcpy(skeleton.filter.weights, weights, (2 * radius + 1) * sizeof *weights);
        return lc_skeleton_node(call, &skeleton, combined_shape(input, &skeleton), &input, 1);
    }
    lc_node *columns = filter_columns(call, input, skeleton, weights);
    skeleton.filter.y_radius = 0;
    return lc_filter_rows(call, columns, skeleton, weights);
}
