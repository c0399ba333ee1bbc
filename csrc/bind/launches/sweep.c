/* What `sweep` and `tune`, which are in Lua, need of the engine. */
#include "bind/launches/launch.h"
#include "cuda/cuda.h"
#include "cuda/tuning.h"
#include "engine/compute.h"

/* Pooled memory may hold the last launch's pixels, which would hide any that this one misses. */
static lc_status allocate_scrambled(lc_device *device, lc_task *result, lc_error *err)
{
    LC_TRY(lc_task_allocate(result, err));
    const lc_block *block = result->block;
    return device->is_host ? LC_OK
                           : device->backend->fill(device, block->address, 0xa5, block->size, err);
}

/* Computes a lazy image into a new one, and leaves it lazy. */
static lc_status trial(lua_State *L, lc_call *call)
{
    (void)L;
    lc_node *image = call->arg[0].image;
    lc_launch launch;
    LC_TRY(lc_read_launch(call, &launch));
    if (image->kind == LC_STORED)
        return lc_add_result(call, image);
    lc_node *result = lc_add_node(call, image->device, LC_STORED, image->shape, NULL, 0, 0);
    if (!lc_inherit(call, result, image, lc_white(image)))
        return call->err->status;

    lc_plan plan;
    lc_status status = lc_plan_make(call->engine, image, &plan, call->err);
    if (status == LC_OK)
        status = allocate_scrambled(image->device, lc_plan_result(&plan), call->err);
    if (status == LC_OK)
        status = lc_plan_run(call->engine, &plan, &launch, call->err);
    if (status == LC_OK)
        result->block = lc_plan_take_result(&plan);
    lc_plan_free(&plan);
    return status == LC_OK ? lc_add_result(call, result) : status;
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
    lc_status status = lc_plan_make(call->engine, image, &plan, call->err);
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
