#include "lower/distance.h"
#include "ops/objects/label.h"
#include "ops/transform.h"

static lc_status distance(lc_call *call)
{
    LC_TRY(lc_check_one_channel(call, &call->arg[0]));
    lc_node *mask = call->arg[0].image;
    lc_shape shape = mask->shape;
    shape.type = LC_F32;
    lc_node *distances = lc_add_transform(call, &lc_transform_distance, NULL, 0, shape, &mask, 1);
    return lc_add_result(call, lc_set_profile(call, distances, NULL));
}

const lc_op lc_op_distance = {
    {.name = "distance",
     .doc = "The exact Euclidean distance from each pixel to the nearest one that is 0, in pixels. "
            "It is infinite if there is none. Gives f32.",
     .params = {{"mask", LC_IMAGE, "one channel, of any type"}}},
    distance};
