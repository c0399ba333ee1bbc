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

/* From here on, two passes of running sums are quicker than one that takes every tap. */
enum { LEAST_RUNNING_RADIUS = 21 };

static bool is_flat(const float *weights, int radius)
{
    for (int i = 1; i <= 2 * radius; i++)
        if (fabsf(weights[i] - weights[0]) > 0x1p-21f * weights[0])
            return false;
    return true;
}

/* Whether this is a wide box over whole numbers up to 65535: those of u8 or u16, or u8 times alpha.
 * The weights of a box differ by their rounding at most. */
static bool suits_running_sums(const lc_lowering *lowering, const lc_task *input, lc_window window,
                               const float *across, const float *down)
{
    bool is_whole = lc_types[input->shape.type].levels || lowering->inputs[0]->shape.type == LC_U8;
    return is_whole && LC_MAX(window.x_radius, window.y_radius) >= LEAST_RUNNING_RADIUS &&
           is_flat(across, window.x_radius) && is_flat(down, window.y_radius);
}

static lc_task *scaled(const lc_lowering *lowering, lc_task *image, double factor)
{
    if (!image || factor == 1)
        return image;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    lc_value by = lc_param(e, factor);
    for (int c = 0; c < image->shape.channels; c++)
        lc_add_output(e, lc_emit2(e, LC_MUL, lc_emit_input(e, 0, image->shape, c), by));
    return lc_add_point(lowering, e, LC_F32, &image, 1);
}

static lc_task *add_running_sums(const lc_lowering *lowering, lc_task *input, lc_border border,
                                 lc_window window)
{
    lc_window down = {LC_SUM, 0, window.y_radius}, along = {LC_SUM, window.x_radius, 0};
    int width = 2 * window.x_radius + 1, height = 2 * window.y_radius + 1;
    lc_shape shape = input->shape;
    shape.type = LC_I32;
    lc_task *columns = lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){&lc_skeleton_box_columns, shape, {input}, border, &down, sizeof down});
    for (int c = 0; c < shape.channels; c++)
        border.value[c] = height * (unsigned)lc_float(border.value[c]);
    shape.type = LC_F32;
    lc_task *means = lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){&lc_skeleton_box_rows, shape, {columns}, border, &along, sizeof along});
    return scaled(lowering, means, (double)width / height); /* `box_rows` takes it for a square */
}

/* A sum along the one axis whose radius is not 0. */
static lc_task *add_one_axis(const lc_lowering *lowering, lc_task *input, lc_border border,
                             lc_window window, const float *weights, int stencil_radius)
{
    int radius = window.x_radius + window.y_radius;
    if (window.combine == LC_DOUBLE_SUM || radius > stencil_radius)
        return add_with_table(lowering, window.y_radius ? &lc_skeleton_columns : &lc_skeleton_rows,
                              input, border, window, weights, 2 * radius + 1);
    lc_stencil stencil = {window, .form = LC_DENSE};
    memcpy(stencil.weights, weights, (2 * radius + 1) * sizeof *weights);
    return lc_add_stencil(lowering, input, border, &stencil);
}

/* In one pass, the columns beside the image are summed like any other. So that an LC_SUM is the
 * same in two, the second pass has that sum for its constant border. */
static lc_task *add_two_passes(const lc_lowering *lowering, lc_task *input, lc_border border,
                               lc_window window, const float *across, const float *down)
{
    lc_window column = window, row = window;
    column.x_radius = row.y_radius = 0;
    lc_task *columns = add_one_axis(lowering, input, border, column, down, 0);
    bool sums_border = window.combine == LC_SUM && border.mode == LC_CONSTANT;
    for (int c = 0; sums_border && c < input->shape.channels; c++) {
        float sum = 0;
        for (int i = 0; i <= 2 * window.y_radius; i++)
            sum = fmaf(down[i], lc_float(border.value[c]), sum);
        border.value[c] = lc_bits(sum);
    }
    return add_one_axis(lowering, columns, border, row, across, 0);
}

/* Leaves out the taps of weight 0 at both ends. Neither `tiled_sums` nor `stencil` skips them, so
 * they would turn an infinity into NaNs. */
static void trim(const float **weights, int *radius, int least)
{
    for (; *radius > least && **weights == 0; ++*weights)
        --*radius;
}

/* A stencil with these weights in the middle of a window whose radii are at least `least`. */
static lc_stencil separable_stencil(lc_window window, const float *across, const float *down,
                                    int least)
{
    lc_stencil stencil = {window, .form = across == down ? LC_SEPARABLE : LC_TWO_AXES};
    int rx = stencil.window.x_radius = LC_MAX(window.x_radius, least);
    int ry = stencil.window.y_radius = LC_MAX(window.y_radius, least);
    stencil.insets = (16 * (ry - window.y_radius) + rx - window.x_radius) * 0x01010101;
    memcpy(stencil.weights + ry - window.y_radius, down, (2 * window.y_radius + 1) * sizeof *down);
    if (across != down)
        memcpy(stencil.weights + LC_ROW_WEIGHTS + rx - window.x_radius, across,
               (2 * window.x_radius + 1) * sizeof *across);
    return stencil;
}

lc_task *lc_add_separable(const lc_lowering *lowering, lc_task *input, lc_border border,
                          lc_window window, const float *across, const float *down)
{
    enum { LEAST_TILED = LC_TILED_SUMS_RUN / 2 - 1, MOST_TILED_AXES = LC_ROW_WEIGHTS / 2 - 2 };
    if (!input)
        return NULL;
    if (suits_running_sums(lowering, input, window, across, down))
        return add_running_sums(lowering, input, border, window);
    const lc_limits *limits = &lowering->tasks->device->limits;
    int channels = input->shape.channels, stencil_radius = limits->stencil_radius[channels - 1];
    if (window.combine == LC_SUM) /* beyond this, `tiled_sums` is quicker */
        stencil_radius = LC_MIN(stencil_radius, channels == 1 ? 8 : 6);
    if (window.x_radius > stencil_radius || across != down) {
        int least = across == down ? 1 : 0;
        trim(&across, &window.x_radius, least);
        trim(&down, &window.y_radius, least);
    }
    if (window.x_radius == 0 || window.y_radius == 0)
        return add_one_axis(lowering, input, border, window, window.y_radius ? down : across,
                            stencil_radius);

    int most = LC_MAX(window.x_radius, window.y_radius);
    if (window.combine != LC_DOUBLE_SUM && most <= stencil_radius) {
        lc_stencil stencil = separable_stencil(window, across, down, 0);
        return lc_add_stencil(lowering, input, border, &stencil);
    }
    if (window.combine != LC_SUM || most > lc_tiled_sums_radius(limits, channels) ||
        (across != down && most > MOST_TILED_AXES))
        return add_two_passes(lowering, input, border, window, across, down);
    lc_stencil stencil = separable_stencil(window, across, down, LEAST_TILED);
    return add_with_stencil(lowering, &lc_skeleton_tiled_sums, input, border, &stencil);
}

lc_task *lc_add_matrix(const lc_lowering *lowering, lc_task *input, lc_border border,
                       lc_window window, const float *weights)
{
    size_t taps = (size_t)(2 * window.x_radius + 1) * (2 * window.y_radius + 1);
    if (window.combine == LC_DOUBLE_SUM ||
        LC_MAX(window.x_radius, window.y_radius) > LC_DENSE_RADIUS)
        return add_with_table(lowering, &lc_skeleton_rows, input, border, window, weights, taps);
    lc_stencil stencil = {window, .form = LC_DENSE};
    memcpy(stencil.weights, weights, taps * sizeof *weights);
    return lc_add_stencil(lowering, input, border, &stencil);
}
