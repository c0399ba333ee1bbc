/* Filling a table of weights on a card, with kernels/tables/fill.cuh. */
#include <stdio.h>

#include "base/hash.h"
#include "cuda/compile.h"
#include "cuda/gpu.h"

/* Finds or builds the kernel of a recipe's function, whose name is its key. */
static lc_status find_kernel(lc_gpu *gpu, const lc_table_recipe *recipe, lc_function **out,
                             lc_error *err)
{
    size_t length = strlen(recipe->name);
    *out = lc_kernels_find(gpu, lc_hash_bytes(0, recipe->name, length), recipe->name, length);
    if (*out)
        return LC_OK;
    char source[512];
    snprintf(source, sizeof source,
             "#include \"%s\"\n#define FILL_ITEM %s\n#define NUMBER_BYTES %zu\n"
             "#include \"tables/fill.cuh\"\n",
             recipe->header, recipe->name, sizeof recipe->numbers);
    lc_compile_request request = {
        .source = source, .arch = lc_card_arch(&gpu->card), .driver_major = gpu->card.driver_major};
    lc_binary binary;
    LC_TRY(lc_compile(&request, &binary, err));
    gpu->device.counters->compiles += !binary.was_cached;
    lc_status status =
        lc_kernels_add(gpu, recipe->name, length, binary.image, "lucida_fill", out, err);
    lc_bytes_clear(&binary.bytes);
    return status;
}

/* The lanes of a team. More of them finish an item sooner, but each repeats the item's
 * preparation, so each gets a few weights. */
static int count_lanes(int item_weights)
{
    enum { LANE_WEIGHTS = 4 };
    if (item_weights > LC_FILL_THREADS)
        return LC_FILL_THREADS;
    int lanes = 1;
    while (lanes < 32 && lanes * LANE_WEIGHTS < item_weights)
        lanes *= 2;
    return lanes;
}

static lc_status launch_fill(lc_gpu *gpu, const lc_table_recipe *recipe, CUdeviceptr address,
                             size_t size, lc_error *err)
{
    lc_function *function;
    LC_TRY(find_kernel(gpu, recipe, &function, err));
    if (recipe->starts_as_zeros)
        LC_TRY(lc_driver_check(lc_cu.fill(address, 0, size, gpu->stream), "clear memory on the GPU",
                               err));
    int items = recipe->items, lanes = count_lanes(recipe->item_weights);
    lc_launch launch = {.grid = {LC_DIV_UP(items, LC_FILL_THREADS / lanes), 1, 1},
                        .block = {LC_FILL_THREADS, 1, 1}};
    void *arguments[] = {(void *)recipe->numbers, &address, &items, &lanes};
    return lc_function_launch(gpu, function, &launch, arguments, err);
}

lc_status lc_cuda_make_table(lc_device *device, const lc_table_recipe *recipe, uintptr_t address,
                             size_t size, lc_error *err)
{
    LC_TRY(lc_gpu_enter((lc_gpu *)device, err));
    return lc_gpu_leave(launch_fill((lc_gpu *)device, recipe, address, size, err));
}
