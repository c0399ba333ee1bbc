/* What `sweep` and `tune`, which are in Lua, need of the engine. */
#include "bind/launch.h"
#include "cuda/cuda.h"
#include "cuda/tuning.h"
#include "engine/compute.h"

/* Pooled memory may hold the last launch's pixels, which would hide any that this one misses. */
static lc_status allocate_scrambled(lc_node *image, lc_error *err)
{
    LC_TRY(lc_node_allocate(image, err));
    return lc_cuda_card(image->device)
               ? lc_cuda_fill(image->device, image->block->address, 0xa5, image->block->size, err)
               : LC_OK;
}

/* Computes a lazy image into a new one, and leaves it lazy. */
static lc_status trial(lua_State *L, lc_call *call)
{
    (void)L;
    lc_node *image = call->arg[0].image;
    lc_launch launch;
    LC_TRY(lc_read_launch(call, &launch));
    if (image->kind == LC_STORED)
        return lc_give(call, image);
    lc_node *result = lc_make(call, image->device, LC_STORED, image->shape, NULL, 0, 0);
    if (!result)
        return call->err->status;

    lc_plan plan;
    lc_status status = lc_plan_make(image, call->engine->fuse, &plan, call->err);
    if (status == LC_OK)
        status = allocate_scrambled(image, call->err);
    if (status == LC_OK)
        status = lc_plan_run(call->engine, &plan, &launch, call->err);
    lc_plan_free(&plan);
    result->block = image->block;
    image->block = NULL;
    return status == LC_OK ? lc_give(call, lc_whiten(result, image->white)) : status;
}

const lc_lua_function lc_lua_trial = {
    {.name = "trial", .params = {LC_SELF}, .options = {LC_LAUNCH_OPTIONS}}, trial};

/* Makes a launch the tuned one of each of an image's passes. */
static lc_status keep_launch(lua_State *L, lc_call *call)
{
    (void)L;
    lc_node *image = call->arg[0].image;
    lc_launch launch;
    LC_TRY(lc_read_launch(call, &launch));
    if (!lc_cuda_card(image->device))
        return LC_OK;
    lc_plan plan;
    lc_status status = lc_plan_make(image, call->engine->fuse, &plan, call->err);
    for (int i = 0; status == LC_OK && i < plan.passes.count; i++)
        status = lc_tuning_keep(image->device, plan.passes.items[i], &launch, call->err);
    lc_plan_free(&plan);
    return status;
}

const lc_lua_function lc_lua_keep_launch = {{.name = "keep_launch",
                                             .needs = LC_NEEDS_FILES,
                                             .params = {LC_SELF},
                                             .options = {LC_LAUNCH_OPTIONS}},
                                            keep_launch};
