#include "lower/statistics.h"

#include "skeletons/list.h"
#include "statistics/equalizer.h"

static lc_task *add_up(const lc_lowering *lowering, const lc_skeleton *skeleton)
{
    return lc_add_skeleton(
        lowering, &(lc_skeleton_use){skeleton, lowering->node->shape, {lowering->inputs[0]}});
}

static lc_task *lower_stats(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_stats);
}

const lc_transform lc_transform_stats = {lower_stats};

static lc_task *lower_histogram(const lc_lowering *lowering)
{
    return add_up(lowering, &lc_skeleton_histogram);
}

const lc_transform lc_transform_histogram = {lower_histogram};

static lc_task *lower_equalizer(const lc_lowering *lowering)
{
    const lc_node *node = lowering->node;
    return lc_add_skeleton(lowering, &(lc_skeleton_use){&lc_skeleton_equalizer,
                                                        node->shape,
                                                        {lowering->inputs[0]},
                                                        .params = node->definition,
                                                        .params_size = sizeof(lc_equalizer)});
}

const lc_transform lc_transform_equalizer = {lower_equalizer};
