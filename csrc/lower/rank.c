/* The least, the median or the greatest of a square. The skeletons compare integers, so f32 goes
 * through them as ranks: ints that are in the same order as the floats (see lc_to_rank). */
#include "rank/rank.h"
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
 * share a pass with other filters. A weight only says whether its tap counts, so all are 1. */
static lc_task *add_stencil(const lc_lowering *lowering, lc_task *input, lc_border border,
                            lc_combine combine, int radius)
{
    lc_stencil stencil = {{combine, radius, radius},
                          .form = combine == LC_MEDIAN ? LC_MEDIAN_OF_NINE : LC_SEPARABLE};
    for (int i = 0; i <= 2 * radius; i++)
        stencil.weights[i] = 1;
    return lc_add_stencil(lowering, input, border, &stencil);
}

static lc_task *median(const lc_lowering *lowering, lc_task *input, lc_border border,
                       lc_rank_window window)
{
    /* Counting gets quicker as the window grows, and finding bits slower. They cross about here. */
    enum { LEAST_RADIUS_TO_COUNT = 6 };
    lc_type type = input->shape.type;
    if (window.x_radius == 1)
        return type == LC_I32 ? add_stencil(lowering, input, border, LC_MEDIAN, 1)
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

/* The least or the greatest. */
static lc_task *extreme(const lc_lowering *lowering, lc_task *input, lc_border border,
                        lc_rank_window window)
{
    /* For 1 to 4 channels, the largest radius at which one pass is quicker than two. */
    static const int strip_radius[] = {LC_RANK_STRIP_RADIUS, 12, 12, 10};
    const lc_limits *limits = &lowering->tasks->device->limits;
    lc_shape shape = input->shape;
    int radius = window.x_radius;
    if (shape.type == LC_I32 && radius <= limits->stencil_radius[shape.channels - 1])
        return add_stencil(lowering, input, border,
                           window.rank == LC_RANK_LEAST ? LC_LEAST : LC_GREATEST, radius);
    border = simplest_border(border, shape.type, window.rank);
    if (shape.type != LC_I32 && radius <= strip_radius[shape.channels - 1])
        return add(lowering, &lc_skeleton_rank_strip, input, border, window);
    lc_rank_window down = window, along = window;
    down.x_radius = along.y_radius = 0;
    lc_task *columns = add(lowering, &lc_skeleton_extreme_columns, input, border, down);
    return add(lowering, &lc_skeleton_extreme_rows, columns, border, along);
}

static lc_task *pick(const lc_lowering *lowering, lc_task *input, lc_border border)
{
    const lc_rank_filter *filter = lowering->node->definition;
    lc_rank_window window = {filter->rank, filter->radius, filter->radius};
    if (!input)
        return NULL;
    return (filter->rank == LC_RANK_MEDIAN ? median : extreme)(lowering, input, border, window);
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
