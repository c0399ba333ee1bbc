#include "lower/split.h"

#include "geometry/split.h"
#include "skeletons/list.h"

static lc_task *lower_split(const lc_lowering *lowering)
{
    lc_shape shape = lowering->node->shape;
    lc_split split = {(shape.width + 1) / 2};
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_split,
                                                        shape,
                                                        {lowering->inputs[0]},
                                                        .params = &split,
                                                        .params_size = sizeof split});
}

const lc_transform lc_transform_split = {lower_split};
