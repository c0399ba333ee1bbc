#include "lower/window.h"

#include <string.h>

#include "skeletons/list.h"

static lc_shape combined_shape(const lc_task *input, lc_window window)
{
    lc_shape shape = input->shape;
    shape.type = LC_IS_SUM(window.combine) ? LC_F32 : shape.type;
    return shape;
}

lc_task *lc_add_stencil(const lc_lowering *lowering, lc_task *input, lc_border border,
                        const lc_stencil *stencil)
{
    if (!input)
        return NULL;
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_stencil,
                                                        combined_shape(input, stencil->window),
                                                        {input},
                                                        border,
                                                        stencil,
                                                        sizeof *stencil});
}

/* The `columns` or `rows` skeleton, whose table is made from `count` weights. */
static lc_task *add_with_table(const lc_lowering *lowering, const lc_skeleton *skeleton,
                               lc_task *input, lc_border border, lc_window window,
                               const float *weights, size_t count)
{
    if (!input)
        return NULL;
    return lc_add_skeleton(lowering, &(lc_skeleton_use){skeleton,
                                                        combined_shape(input, window),
                                                        {input},
                                                        border,
                                                        &window,
                                                        sizeof window,
                                                        weights,
                                                        count * sizeof *weights});
}

enum { LARGEST_MATRIX_RADIUS = 3 }; /* whose weights fit in an lc_stencil */

lc_task *lc_add_separable(const lc_lowering *lowering, lc_task *input, lc_border border,
                          lc_window window, const float *weights)
{
    if (!input)
        return NULL;
    const lc_limits *limits = &lowering->tasks->device->limits;
    size_t taps = 2 * window.x_radius + 1;
    if (window.combine != LC_DOUBLE_SUM &&
        window.x_radius <= limits->stencil_radius[input->shape.channels - 1]) {
        lc_stencil stencil = {window, .form = LC_SEPARABLE};
        memcpy(stencil.weights, weights, taps * sizeof *weights);
        return lc_add_stencil(lowering, input, border, &stencil);
    }
    lc_window down = window, along = window;
    down.x_radius = along.y_radius = 0;
    lc_task *columns =
        add_with_table(lowering, &lc_skeleton_columns, input, border, down, weights, taps);
    return add_with_table(lowering, &lc_skeleton_rows, columns, border, along, weights, taps);
}

lc_task *lc_add_matrix(const lc_lowering *lowering, lc_task *input, lc_border border,
                       lc_window window, const float *weights)
{
    size_t taps = (size_t)(2 * window.x_radius + 1) * (2 * window.y_radius + 1);
    if (window.combine == LC_DOUBLE_SUM ||
        LC_MAX(window.x_radius, window.y_radius) > LARGEST_MATRIX_RADIUS)
        return add_with_table(lowering, &lc_skeleton_rows, input, border, window, weights, taps);
    lc_stencil stencil = {window, .form = LC_DENSE};
    memcpy(stencil.weights, weights, taps * sizeof *weights);
    return lc_add_stencil(lowering, input, border, &stencil);
}
