/* A skeleton for each level, each on the low subband of the one before. */
#include "lower/wavelets.h"

#include "skeletons/list.h"

/* With an odd length, Haar pairs the last sample with itself, so its detail is 0. That needs a
 * replicated border for the forward transform, and a border of zeros for the inverse. */
static lc_task *add_level(const lc_lowering *lowering, const lc_skeleton *skeleton, lc_shape shape,
                          lc_task *input, lc_task *low)
{
    lc_lifting lifting = {((const lc_wavelet_levels *)lowering->node->definition)->wavelet};
    lc_border border = {lifting.wavelet != LC_HAAR     ? LC_MIRROR
                        : skeleton == &lc_skeleton_dwt ? LC_REPLICATE
                                                       : LC_CONSTANT};
    return lc_add_skeleton(
        lowering,
        &(lc_skeleton_use){skeleton, shape, {input, low}, border, &lifting, sizeof lifting});
}

/* Each level's task holds its low subband, for the next level to read. The last level's task
 * instead holds the whole result. That task is also every level's extra output, where the level
 * writes its other three subbands. */
static lc_task *lower_dwt(const lc_lowering *lowering)
{
    int levels = ((const lc_wavelet_levels *)lowering->node->definition)->levels;
    lc_shape whole = lowering->node->shape;
    lc_task *last = lowering->inputs[0];
    for (int i = 1; i <= levels; i++)
        last = add_level(lowering, &lc_skeleton_dwt, i < levels ? lc_low_subband(whole, i) : whole,
                         last, NULL);
    for (lc_task *level = last; level && level != lowering->inputs[0]; level = level->inputs[0]) {
        level->extra_output = last;
        level->bytes_written = lc_packed_size(level->inputs[0]->shape);
    }
    return last;
}

const lc_transform lc_transform_dwt = {lower_dwt};

static lc_task *top_left(const lc_lowering *lowering, lc_task *image, lc_shape shape)
{
    lc_task *view = lc_add_task(lowering, LC_TASK_VIEW, shape, &image, 1);
    if (view)
        view->map = lc_crop_map(0, 0);
    return view;
}

static lc_task *lower_idwt(const lc_lowering *lowering)
{
    lc_task *subbands = lowering->inputs[0], *low = NULL;
    for (int i = ((const lc_wavelet_levels *)lowering->node->definition)->levels - 1; i >= 0; i--) {
        lc_shape shape = lc_low_subband(subbands->shape, i);
        lc_task *input = i > 0 ? top_left(lowering, subbands, shape) : subbands;
        if (!(low = add_level(lowering, &lc_skeleton_idwt, shape, input, low)))
            return NULL;
    }
    return lc_end_transform(lc_add_cast(lowering, low, lowering->node->shape.type));
}

const lc_transform lc_transform_idwt = {lower_idwt};
