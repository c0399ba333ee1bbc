#include "lower/window.h"

#include <string.h>

#include "skeletons/filters/tiled_sums.h"
#include "skeletons/list.h"

static lc_shape combined_shape(const lc_task *input, lc_window window)
{
    lc_shape shape = input->shape;
    shape.type = LC_IS_SUM(window.combine) ? LC_F32 : shape.type;
    return shape;
}

/* The `stencil` or `tiled_sums` skeleton. */
static lc_task *add_with_stencil(const lc_lowering *lowering, const lc_skeleton *skeleton,
                                 lc_task *input, lc_border border, const lc_stencil *stencil)
{
    if (!input)
        return NULL;
    return lc_add_skeleton(lowering, &(lc_skeleton_use){skeleton,
                                                        combined_shape(input, stencil->window),
                                                        {input},
                                                        border,
                                                        stencil,
                                                        sizeof *stencil});
}

lc_task *lc_add_stencil(const lc_lowering *lowering, lc_task *input, lc_border border,
                        const lc_stencil *stencil)
{
    return add_with_stencil(lowering, &lc_skeleton_stencil, input, border, stencil);
}

/* The `columns` or `rows` skeleton, whose table is made from `count` weights. */
static lc_task *add_with_table(const lc_lowering *lowering, const lc_skeleton *skeleton,
                               lc_task *input, lc_border border, lc_window window,
                               const float *weights, size_t count)
{
    if (!input)
        return NULL;
    /* Most cards are slow with doubles, and only i32 has too many digits for a carried sum. */
    if (window.combine == LC_DOUBLE_SUM && lc_types[lowering->inputs[0]->shape.type].levels)
        window.combine = LC_CARRIED_SUM;
    return lc_add_skeleton(lowering, &(lc_skeleton_use){skeleton,
                                                        combined_shape(input, window),
                                                        {input},
                                                        border,
                                                        &window,
                                                        sizeof window,
                                                        weights,
                                                        count * sizeof *weights});
}

enum {
    LARGEST_MATRIX_RADIUS = 3, /* whose weights fit in an lc_stencil */
    /* From here on, two passes of running sums are quicker than one that takes every tap. */
    LEAST_RUNNING_RADIUS = 21,
};

/* Whether this is a wide box over whole numbers up to 65535: those of u8 or u16, or u8 times alpha.
 * The weights of a box differ by their rounding at most. */
static bool suits_running_sums(const lc_lowering *lowering, const lc_task *input, lc_window window,
                               const float *weights)
{
    bool is_whole = lc_types[input->shape.type].levels || lowering->inputs[0]->shape.type == LC_U8;
    bool suits = is_whole && window.x_radius >= LEAST_RUNNING_RADIUS;
    for (int i = 1; suits && i <= 2 * window.x_radius; i++)
        suits = fabsf(weights[i] - weights[0]) <= 0x1p-21f * weights[0];
    return suits;
}

static lc_task *add_running_sums(const lc_lowering *lowering, lc_task *input, lc_border border,
                                 int radius)
{
    lc_window down = {LC_SUM, 0, radius}, along = {LC_SUM, radius, 0};
    lc_shape shape = input->shape;
    shape.type = LC_I32;
    lc_task *columns = lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){&lc_skeleton_box_columns, shape, {input}, border, &down, sizeof down});
    for (int c = 0; c < shape.channels; c++)
        border.value[c] = (2 * radius + 1) * (unsigned)lc_float(border.value[c]);
    shape.type = LC_F32;
    return lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){&lc_skeleton_box_rows, shape, {columns}, border, &along, sizeof along});
}

/* In one pass, the columns beside the image are summed like any other. So that an LC_SUM is the
 * same in two, the second pass has that sum for its constant border. */
static lc_task *add_two_passes(const lc_lowering *lowering, lc_task *input, lc_border border,
                               lc_window window, const float *weights)
{
    size_t taps = 2 * window.x_radius + 1;
    lc_window down = window, along = window;
    down.x_radius = along.y_radius = 0;
    lc_task *columns =
        add_with_table(lowering, &lc_skeleton_columns, input, border, down, weights, taps);
    bool sums_border = window.combine == LC_SUM && border.mode == LC_CONSTANT;
    for (int c = 0; sums_border && c < input->shape.channels; c++) {
        float sum = 0;
        for (size_t i = 0; i < taps; i++)
            sum = fmaf(weights[i], lc_float(border.value[c]), sum);
        border.value[c] = lc_bits(sum);
    }
    return add_with_table(lowering, &lc_skeleton_rows, columns, border, along, weights, taps);
}

lc_task *lc_add_separable(const lc_lowering *lowering, lc_task *input, lc_border border,
                          lc_window window, const float *weights)
{
    if (!input)
        return NULL;
    if (suits_running_sums(lowering, input, window, weights))
        return add_running_sums(lowering, input, border, window.x_radius);
    const lc_limits *limits = &lowering->tasks->device->limits;
    int channels = input->shape.channels, stencil_radius = limits->stencil_radius[channels - 1];
    if (window.combine == LC_SUM) /* beyond this, `tiled_sums` is quicker */
        stencil_radius = LC_MIN(stencil_radius, channels == 1 ? 8 : 6);
    /* Taps of weight 0 at the ends of a wide window are left out. Neither `tiled_sums` nor
     * `stencil` skips them, so they would turn an infinity into NaNs. */
    bool is_wide = window.x_radius > stencil_radius;
    for (; is_wide && window.x_radius > 1 && weights[0] == 0; weights++)
        window.y_radius = --window.x_radius;

    bool in_registers = window.combine != LC_DOUBLE_SUM && window.x_radius <= stencil_radius;
    bool in_tiles =
        window.combine == LC_SUM && window.x_radius <= lc_tiled_sums_radius(limits, channels);
    if (!in_registers && !in_tiles)
        return add_two_passes(lowering, input, border, window, weights);
    lc_stencil stencil = {window, .form = LC_SEPARABLE};
    memcpy(stencil.weights, weights, (2 * window.x_radius + 1) * sizeof *weights);
    return add_with_stencil(lowering, in_registers ? &lc_skeleton_stencil : &lc_skeleton_tiled_sums,
                            input, border, &stencil);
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
