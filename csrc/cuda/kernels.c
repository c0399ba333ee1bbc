/* The kernels that a card has loaded, found by a key: for lucida's own the structure of their
 * passes, and for a user's the compiled image. */
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "cuda/compile.h"
#include "cuda/gpu.h"
#include "cuda/tuning.h"

/* Past this many, all are unloaded; those still in use come back from the disk cache. */
enum { MAX_KERNELS = 2048, MAX_TABLES = 4 };

typedef struct lc_loaded {
    struct lc_loaded *next;
    lc_function function;
    size_t size;
    uint8_t key[];
} kernel;

void lc_kernels_close(lc_gpu *gpu, bool unload)
{
    for (int i = 0; i < LC_KERNEL_BUCKETS; i++) {
        for (kernel *k; (k = gpu->kernels[i]); free(k)) {
            gpu->kernels[i] = k->next;
            if (unload)
                lc_cu.module_unload(k->function.module);
        }
    }
    gpu->kernel_count = 0;
    lc_tunings_forget(gpu);
}

static lc_status build(lc_gpu *gpu, const lc_pass *pass, const lc_recipe *recipe, lc_function *out,
                       lc_error *err)
{
    char *source = lc_source_text(pass, recipe), name[64];
    if (!source)
        return lc_fail_memory(err);
    lc_compile_request request = {
        .source = source, .arch = lc_card_arch(&gpu->card), .driver_major = gpu->card.driver_major};
    lc_binary binary;
    lc_status status = lc_compile(&request, &binary, err);
    free(source);
    if (status != LC_OK)
        return status;
    gpu->device.counters->compiles += !binary.was_cached;
    snprintf(name, sizeof name, "lucida_%s", recipe->name);
    status = lc_function_load(binary.image, name, out, err);
    lc_bytes_clear(&binary.bytes);
    return status;
}

static kernel **bucket_of(lc_gpu *gpu, const void *key, size_t size)
{
    return &gpu->kernels[(lc_hash_bytes(0, key, size) >> 32) % LC_KERNEL_BUCKETS];
}

static lc_function *find(lc_gpu *gpu, const void *key, size_t size)
{
    for (kernel *k = *bucket_of(gpu, key, size); k; k = k->next)
        if (k->size == size && memcmp(k->key, key, size) == 0)
            return &k->function;
    return NULL;
}

/* Takes over a function that was just loaded, even on failure. */
static lc_status keep(lc_gpu *gpu, const void *key, size_t size, const lc_function *function,
                      lc_function **out, lc_error *err)
{
    lc_status status = LC_OK;
    if (gpu->kernel_count == MAX_KERNELS)
        status = lc_driver_check(lc_cu.stream_wait(gpu->stream), "wait for the GPU", err);
    kernel *k = status == LC_OK ? malloc(sizeof *k + size) : NULL;
    if (!k) {
        lc_cu.module_unload(function->module);
        return status == LC_OK ? lc_fail_memory(err) : status;
    }
    if (gpu->kernel_count == MAX_KERNELS)
        lc_kernels_close(gpu, true);
    kernel **bucket = bucket_of(gpu, key, size);
    *k = (kernel){*bucket, *function, size};
    memcpy(k->key, key, size);
    *bucket = k;
    gpu->kernel_count++;
    *out = &k->function;
    return LC_OK;
}

lc_status lc_kernels_load(lc_gpu *gpu, const void *image, size_t size, const char *symbol,
                          lc_function **out, lc_error *err)
{
    if ((*out = find(gpu, image, size)))
        return LC_OK;
    lc_function function;
    LC_TRY(lc_function_load(image, symbol, &function, err));
    return keep(gpu, image, size, &function, out, err);
}

lc_status lc_kernels_run(lc_gpu *gpu, const lc_pass *pass, const lc_launch *launch, lc_error *err)
{
    lc_recipe recipe;
    lc_structure structure;
    LC_TRY(lc_tuned_recipe(&gpu->device, pass, launch, &recipe, &structure, err));
    lc_function built, *function = find(gpu, structure.bytes, structure.size);
    if (!function) {
        LC_TRY(build(gpu, pass, &recipe, &built, err));
        LC_TRY(keep(gpu, structure.bytes, structure.size, &built, &function, err));
    }

    lc_stage_argument before, after;
    lc_target target = lc_pass_target(pass);
    lc_source tables[MAX_TABLES];
    void *arguments[5 + MAX_TABLES] = {&after, &target, &recipe.cover, &before, &recipe.skeleton};
    lc_source_argument(&pass->after, &after);
    if (pass->core) {
        lc_source_argument(&pass->before, &before);
        for (int i = 0; i < MAX_TABLES; i++) {
            tables[i] = lc_table_source(pass, i);
            arguments[5 + i] = &tables[i];
        }
    }
    if (lc_traits[lc_pass_kind(pass)].adds)
        LC_TRY(lc_driver_check(lc_cu.fill(target.address, 0, target.end, gpu->stream),
                               "clear memory on the GPU", err));
    return lc_function_launch(gpu, function, &recipe.launch, arguments, err);
}
