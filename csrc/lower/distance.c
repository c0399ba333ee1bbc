#include "lower/distance.h"

#include "skeletons/list.h"

static lc_task *lower_distance(const lc_lowering *lowering)
{
    lc_skeleton_use use = {&lc_skeleton_distance, lowering->node->shape, {lowering->inputs[0]}};
    return lc_add_skeleton(lowering, &use);
}

const lc_transform lc_transform_distance = {lower_distance};
