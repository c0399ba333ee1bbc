/* The kernels that a card has loaded, found by the structure of their passes. */
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "cuda/compile.h"
#include "cuda/gpu.h"
#include "cuda/source.h"

/* Past this many, all are unloaded; those still in use come back from the disk cache. */
enum { MAX_KERNELS = 2048, MAX_TABLES = 4 };

typedef struct lc_pass_kernel {
    struct lc_pass_kernel *next;
    lc_function function;
    size_t size;
    uint8_t structure[];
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

static lc_status find(lc_gpu *gpu, const lc_pass *pass, const lc_recipe *recipe, kernel **out,
                      lc_error *err)
{
    lc_structure structure;
    lc_source_structure(pass, recipe, &structure);
    uint64_t hash = lc_hash_bytes(0, structure.bytes, structure.size);
    kernel **bucket = &gpu->kernels[(hash >> 32) % LC_KERNEL_BUCKETS];
    for (*out = *bucket; *out; *out = (*out)->next)
        if ((*out)->size == structure.size &&
            memcmp((*out)->structure, structure.bytes, structure.size) == 0)
            return LC_OK;

    if (gpu->kernel_count == MAX_KERNELS) {
        LC_TRY(lc_driver_check(lc_cu.stream_wait(gpu->stream), "wait for the GPU", err));
        lc_kernels_close(gpu, true);
    }
    kernel *k = malloc(sizeof *k + structure.size);
    if (!k)
        return lc_fail_memory(err);
    *k = (kernel){.next = *bucket, .size = structure.size};
    memcpy(k->structure, structure.bytes, structure.size);
    lc_status status = build(gpu, pass, recipe, &k->function, err);
    if (status != LC_OK) {
        free(k);
        return status;
    }
    gpu->kernel_count++;
    *out = *bucket = k;
    return LC_OK;
}

lc_status lc_kernels_run(lc_gpu *gpu, const lc_pass *pass, const lc_launch *launch, lc_error *err)
{
    lc_recipe recipe;
    kernel *k;
    LC_TRY(lc_recipe_make(pass, &gpu->card, launch, &recipe, err));
    LC_TRY(find(gpu, pass, &recipe, &k, err));

    lc_stage_argument before, after;
    lc_target target = lc_pass_target(pass);
    lc_source tables[MAX_TABLES];
    void *arguments[5 + MAX_TABLES] = {&after, &target, &recipe.cover, &before, &recipe.skeleton};
    lc_source_argument(&pass->after, &after);
    if (pass->core) {
        lc_source_argument(&pass->before, &before);
        for (int i = 0; i < pass->core->table_count; i++) {
            tables[i] = lc_table_source(pass, i);
            arguments[5 + i] = &tables[i];
        }
    }
    return lc_function_launch(gpu, &k->function, &recipe.launch, arguments, err);
}
