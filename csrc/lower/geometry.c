/* The transforms that take one skeleton each. */
#include "lower/geometry.h"

#include "geometry/coordinates.h"
#include "geometry/pad.h"
#include "lower/sums.h"
#include "skeletons/list.h"

static lc_task *lower_padding(const lc_lowering *lowering)
{
    const lc_padding *padding = lowering->node->definition;
    lc_margin margin = {padding->left, padding->top};
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_pad,
                                                        lowering->node->shape,
                                                        {lowering->inputs[0]},
                                                        padding->border,
                                                        &margin,
                                                        sizeof margin});
}

const lc_transform lc_transform_padding = {lower_padding};

static lc_task *lower_shift(const lc_lowering *lowering)
{
    lowering->tasks->shift_count++;
    return lower_padding(lowering);
}

const lc_transform lc_transform_shift = {lower_shift};

lc_task *lc_add_transpose(const lc_lowering *lowering, lc_task *input)
{
    if (!input)
        return NULL;
    lc_shape from = input->shape, shape = {from.height, from.width, from.channels, from.type};
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_transpose, shape, {input}});
}

static lc_task *lower_transpose(const lc_lowering *lowering)
{
    return lc_add_transpose(lowering, lowering->inputs[0]);
}

const lc_transform lc_transform_transpose = {lower_transpose};

/* The same sampling, with its matrix in the range that geometry/coordinates.h asks for. An affine
 * matrix that reaches too far for fixed point is treated as a perspective. */
static lc_sampling in_range(lc_sampling sampling, lc_shape result)
{
    double *m = sampling.matrix, reach = 0, largest = 0, least = INFINITY;
    for (const double *row = m; row < m + 6; row += 3)
        reach = fmax(reach, fabs(row[0]) * (result.width - 1) + fabs(row[1]) * (result.height - 1) +
                                fabs(row[2]));
    if (sampling.geometry == LC_AFFINE && reach >= LC_AFFINE_RANGE) {
        sampling.geometry = LC_PROJECTIVE;
        m[6] = m[7] = 0;
        m[8] = 1;
    }
    for (int i = 0; i < 9; i++) {
        largest = fmax(largest, fabs(m[i]));
        least = m[i] == 0 ? least : fmin(least, fabs(m[i]));
    }
    if (sampling.geometry == LC_PROJECTIVE && largest > ldexp(least, LC_PROJECTIVE_SPAN))
        sampling.geometry = LC_EXTREME;
    for (int i = 0; sampling.geometry == LC_PROJECTIVE && i < 9; i++)
        m[i] = ldexp(m[i], LC_PROJECTIVE_EXPONENT - ilogb(largest));
    return sampling;
}

lc_task *lc_add_warp(const lc_lowering *lowering, const lc_warp *warp)
{
    const lc_node *node = lowering->node;
    bool sums = warp->sampling.taps > 1;
    lc_summand summand = sums ? lc_prepare_sums(lowering, warp->border, warp->by_alpha)
                              : (lc_summand){lowering->inputs[0], warp->border};
    lc_gather gather = {in_range(warp->sampling, node->shape), summand.finite,
                        summand.by_alpha && summand.type == LC_U8};
    lc_skeleton_use use = {&lc_skeleton_gather, node->shape, {summand.input},
                           summand.border,      &gather,     sizeof gather};
    use.shape.type = sums ? LC_F32 : lowering->inputs[0]->shape.type;
    for (int i = 1; i < node->input_count; i++)
        use.inputs[i] = lowering->inputs[i];
    return lc_round_sums(lowering, &summand, lc_add_skeleton(lowering, &use), node->shape.type);
}

static lc_task *lower_warp(const lc_lowering *lowering)
{
    return lc_add_warp(lowering, lowering->node->definition);
}

const lc_transform lc_transform_warp = {lower_warp};
