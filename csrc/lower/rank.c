/* The least, the median or the greatest of a window. The skeletons compare integers, so f32 goes
 * through them as ranks: ints that are in the same order as the floats (see lc_to_rank). */
#include <stdlib.h>

#include "lower/filters.h"
#include "lower/window.h"
#include "skeletons/list.h"

static lc_task *each_sample(const lc_lowering *lowering, lc_task *image, lc_opcode opcode,
                            lc_type type)
{
    if (!image)
        return NULL;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    for (int c = 0; c < image->shape.channels; c++) {
        lc_value value = lc_emit1(e, opcode, lc_emit_input(e, 0, image->shape, c));
        lc_add_output(e, lc_emit_rounded(e, value, type));
    }
    return lc_add_point(lowering, e, type, &image, 1);
}

static lc_task *add(const lc_lowering *lowering, const lc_skeleton *skeleton, lc_task *input,
                    lc_border border, lc_rank_window window)
{
    if (!input)
        return NULL;
    return lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){skeleton, input->shape, {input}, border, &window, sizeof window});
}

/* Samples of 32 bits gain nothing from being packed, so their small windows are stencils, which can
 * share a pass with other filters. A weight only says whether its tap counts. */
static lc_task *add_stencil(const lc_lowering *lowering, lc_task *input, lc_border border,
                            lc_rank_window window)
{
    static const lc_combine combines[] = {
        [LC_RANK_LEAST] = LC_LEAST, [LC_RANK_MEDIAN] = LC_MEDIAN, [LC_RANK_GREATEST] = LC_GREATEST};
    int rx = window.x_radius, ry = window.y_radius;
    lc_stencil stencil = {{combines[window.rank], rx, ry}, .form = LC_DENSE};
    if (window.footprint == LC_RECTANGLE) {
        stencil.form = window.rank == LC_RANK_MEDIAN ? LC_MEDIAN_OF_NINE : LC_SEPARABLE;
        for (int i = 0; i <= 2 * LC_MAX(rx, ry); i++)
            stencil.weights[i] = 1;
    } else {
        float *weight = stencil.weights;
        for (int dy = -ry; dy <= ry; dy++)
            for (int dx = -rx; dx <= rx; dx++)
                *weight++ = abs(dx) <= lc_half_width(window, dy) ? 1 : 0;
    }
    return lc_add_stencil(lowering, input, border, &stencil);
}

static lc_task *median(const lc_lowering *lowering, lc_task *input, lc_border border,
                       lc_rank_window window)
{
    /* Counting gets quicker as the window grows, and finding bits slower. They cross about here. */
    enum { LEAST_RADIUS_TO_COUNT = 6 };
    lc_type type = input->shape.type;
    if (window.x_radius == 1)
        return type == LC_I32 ? add_stencil(lowering, input, border, window)
                              : add(lowering, &lc_skeleton_rank_strip, input, border, window);
    bool counts = type == LC_U8 && lowering->tasks->device->limits.multiplies_bytes &&
                  window.x_radius >= LEAST_RADIUS_TO_COUNT;
    return add(lowering, counts ? &lc_skeleton_median_counts : &lc_skeleton_median_bits, input,
               border, window);
}

/* A window that reaches a replicated or mirrored pixel also has the pixel that it is a copy of. So
 * those borders change no extreme, and a constant that changes none does as well. */
static lc_border simplest_border(lc_border border, lc_type type, lc_rank rank)
{
    if (border.mode != LC_REPLICATE && border.mode != LC_MIRROR)
        return border;
    unsigned lowest = type == LC_I32 ? (unsigned)INT32_MIN : lc_bits(0);
    unsigned highest = type == LC_I32 ? INT32_MAX : lc_bits(type == LC_U8 ? 255 : 65535);
    border.mode = LC_CONSTANT;
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        border.value[c] = rank == LC_RANK_LEAST ? highest : lowest;
    return border;
}

/* Whether a thread can hold the whole window, and is quicker so than with more passes. */
static bool fits_registers(const lc_lowering *lowering, lc_shape shape, lc_rank_window window)
{
    /* For 1 to 4 channels of u8 or u16. */
    static const int rectangle[] = {LC_RANK_STRIP_RADIUS, 12, 12, 10},
                     other[] = {LC_RANK_STRIP_RADIUS, 15, 10, 8};
    int radius = LC_MAX(window.x_radius, window.y_radius), c = shape.channels - 1;
    bool is_rectangle = window.footprint == LC_RECTANGLE;
    if (shape.type != LC_I32)
        return radius <= (is_rectangle ? rectangle : other)[c];
    return radius <=
           (is_rectangle ? lowering->tasks->device->limits.stencil_radius[c] : LC_DENSE_RADIUS);
}

static lc_task *extreme(const lc_lowering *lowering, lc_task *input, lc_border border,
                        lc_rank_window window);

/* The least or the greatest of two images of one shape, pixel by pixel. */
static lc_task *extreme_of_two(const lc_lowering *lowering, lc_task *a, lc_task *b, lc_rank rank)
{
    if (!a || !b)
        return NULL;
    lc_opcode of_ints = rank == LC_RANK_LEAST ? LC_IMIN : LC_IMAX;
    lc_opcode of_floats = rank == LC_RANK_LEAST ? LC_MINIMUM : LC_MAXIMUM;
    lc_draft draft;
    lc_expr *e = lc_draft_begin(&draft);
    for (int c = 0; c < a->shape.channels; c++)
        lc_add_output(e,
                      lc_emit2(e, a->shape.type == LC_I32 ? of_ints : of_floats,
                               lc_emit_input(e, 0, a->shape, c), lc_emit_input(e, 1, b->shape, c)));
    return lc_add_point(lowering, e, a->shape.type, (lc_task *[]){a, b}, 2);
}

/* A disk or a cross is a union of rectangles, from its centre row to its centre column. Each takes
 * two small steps: its columns grow from those of the one before, and the result so far is widened
 * by as much as it is narrower. A disk has about 0.6 of them for each pixel of its radius. */
static lc_task *extreme_of_rectangles(const lc_lowering *lowering, lc_task *input, lc_border border,
                                      lc_rank_window window)
{
    lc_task *columns = input, *total = input;
    int reach = window.x_radius, height = 0;
    for (int dy = 1; dy <= window.y_radius; dy++) {
        int width = lc_half_width(window, dy);
        if (dy < window.y_radius && lc_half_width(window, dy + 1) == width)
            continue;
        columns = extreme(lowering, columns, border, (lc_rank_window){window.rank, 0, dy - height});
        total = extreme(lowering, total, border, (lc_rank_window){window.rank, reach - width, 0});
        total = extreme_of_two(lowering, total, columns, window.rank);
        reach = width;
        height = dy;
    }
    return total;
}

/* The least or the greatest. */
static lc_task *extreme(const lc_lowering *lowering, lc_task *input, lc_border border,
                        lc_rank_window window)
{
    if (!input)
        return NULL;
    lc_type type = input->shape.type;
    bool fits = fits_registers(lowering, input->shape, window);
    if (fits && type == LC_I32)
        return add_stencil(lowering, input, border, window);
    if (!fits && window.footprint != LC_RECTANGLE)
        return extreme_of_rectangles(lowering, input, border, window);
    if (fits || window.x_radius == 0 || window.y_radius == 0) {
        const lc_skeleton *skeleton = fits                   ? &lc_skeleton_rank_strip
                                      : window.x_radius == 0 ? &lc_skeleton_extreme_columns
                                                             : &lc_skeleton_extreme_rows;
        return add(lowering, skeleton, input, simplest_border(border, type, window.rank), window);
    }
    lc_rank_window down = window, along = window;
    down.x_radius = along.y_radius = 0;
    return extreme(lowering, extreme(lowering, input, border, down), border, along);
}

static lc_task *pick(const lc_lowering *lowering, lc_task *input, lc_border border)
{
    lc_rank_window window = ((const lc_rank_filter *)lowering->node->definition)->window;
    if (!input)
        return NULL;
    return (window.rank == LC_RANK_MEDIAN ? median : extreme)(lowering, input, border, window);
}

static lc_task *lower_rank_filter(const lc_lowering *lowering)
{
    lc_border border = ((const lc_rank_filter *)lowering->node->definition)->border;
    lc_task *image = lowering->inputs[0];
    lc_type type = lowering->node->shape.type;
    if (!lc_types[image->shape.type].is_float)
        return lc_end_transform(lc_add_cast(lowering, pick(lowering, image, border), type));

    for (int c = 0; c < image->shape.channels; c++)
        border.value[c] = lc_to_rank(lc_float(border.value[c]));
    lc_task *ranks = pick(lowering, each_sample(lowering, image, LC_TO_RANK, LC_I32), border);
    return lc_end_transform(each_sample(lowering, ranks, LC_FROM_RANK, type));
}

const lc_transform lc_transform_rank_filter = {lower_rank_filter};
