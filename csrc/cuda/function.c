/* Loading and launching one kernel. */
#include "cuda/gpu.h"

lc_status lc_function_load(const void *image, const char *name, lc_function *out, lc_error *err)
{
    *out = (lc_function){0};
    LC_TRY(lc_driver_check(lc_cu.module_load(&out->module, image), "load a kernel", err));
    CUresult result = lc_cu.module_function(&out->function, out->module, name);
    const struct {
        int *field;
        CUfunction_attribute attribute;
    } facts[] = {{&out->static_shared, LC_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
                 {&out->registers, LC_CU_FUNC_ATTRIBUTE_NUM_REGS},
                 {&out->max_threads, LC_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK}};
    for (int i = 0; result == 0 && i < LC_COUNT(facts); i++)
        result = lc_cu.function_attribute(facts[i].field, facts[i].attribute, out->function);
    if (result != 0)
        lc_cu.module_unload(out->module);
    out->dynamic_shared = LC_STATIC_SHARED - out->static_shared;
    return lc_driver_check(result, "load a kernel", err);
}

static lc_status allow_shared(const lc_gpu *gpu, lc_function *function, int bytes, lc_error *err)
{
    int limit = gpu->card.shared_per_block - function->static_shared;
    if (bytes > limit)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "shared is %d bytes, and the limit for this kernel on the %s is %d", bytes,
                       gpu->card.name, limit);
    CUresult result = lc_cu.set_function_attribute(
        function->function, LC_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    LC_TRY(lc_driver_check(result, "give a kernel more shared memory", err));
    function->dynamic_shared = bytes;
    return LC_OK;
}

lc_status lc_function_admit(const lc_gpu *gpu, lc_function *function, const lc_launch *launch,
                            lc_error *err)
{
    if (lc_block_threads(launch) > function->max_threads)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "a block has %d threads, and the limit for this kernel, at %d registers a "
                       "thread, is %d",
                       lc_block_threads(launch), function->registers, function->max_threads);
    return launch->shared > function->dynamic_shared
               ? allow_shared(gpu, function, launch->shared, err)
               : LC_OK;
}

lc_status lc_function_launch(lc_gpu *gpu, lc_function *function, const lc_launch *launch,
                             void **arguments, lc_error *err)
{
    LC_TRY(lc_function_admit(gpu, function, launch, err));
    const int *grid = launch->grid, *block = launch->block;
    CUresult result =
        lc_cu.launch(function->function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                     launch->shared, gpu->stream, arguments, NULL);
    return lc_driver_check(result, "launch a kernel", err);
}
