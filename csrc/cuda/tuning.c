#include "cuda/tuning.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/cache.h"
#include "base/hash.h"
#include "cuda/headers.h"

enum { MAX_TUNINGS = 1 << 14 };

/* Kernels whose hashes collide share a launch, which can cost only time. */
typedef struct lc_tuning {
    struct lc_tuning *next;
    uint64_t hash;
    int size_class;
    lc_launch launch;
} tuning;

static const lc_launch empty;

static bool is_empty(const lc_launch *launch)
{
    return memcmp(launch, &empty, sizeof empty) == 0;
}

/* A class spans a doubling of each side of the work. */
static int size_class(const lc_recipe *recipe)
{
    return 32 * __builtin_clz(recipe->cover.columns | 1) + __builtin_clz(recipe->cover.rows | 1);
}

/* NULL without memory. */
static char *disk_key(const lc_gpu *gpu, const lc_pass *pass, const lc_recipe *recipe)
{
    char *source = lc_source_text(pass, recipe), *key = NULL;
    if (source && asprintf(&key, "launch %s, %d SMs, class %d, %016" PRIx64 "\n%s", gpu->card.name,
                           gpu->card.sms, size_class(recipe),
                           lc_hash_texts(0, lc_header_texts, lc_header_count), source) < 0)
        key = NULL;
    free(source);
    return key;
}

static bool are_sides(const int sides[3])
{
    return (sides[0] > 0 && sides[1] > 0 && sides[2] > 0) || !(sides[0] | sides[1] | sides[2]);
}

static lc_launch read_launch(const char *key)
{
    lc_launch launch = empty;
    lc_bytes value = {0};
    lc_error ignored;
    if (key && lc_cache_get(key, &value) && value.size == sizeof launch)
        memcpy(&launch, value.data, sizeof launch);
    lc_bytes_clear(&value);
    bool legal = are_sides(launch.grid) && are_sides(launch.block) && launch.shared >= 0 &&
                 lc_launch_check(&launch, &ignored) == LC_OK;
    return legal ? launch : empty;
}

void lc_tunings_forget(lc_gpu *gpu)
{
    for (int i = 0; i < LC_KERNEL_BUCKETS; i++)
        for (tuning *t; (t = gpu->tunings[i]); free(t))
            gpu->tunings[i] = t->next;
    gpu->tuning_count = 0;
}

/* Makes the pass's default recipe, and finds the entry that goes by it. */
static lc_status look_up(lc_gpu *gpu, const lc_pass *pass, lc_recipe *recipe,
                         lc_structure *structure, tuning **out, lc_error *err)
{
    LC_TRY(lc_recipe_make(pass, &gpu->card, &empty, recipe, err));
    lc_source_structure(pass, recipe, structure);
    uint64_t hash = lc_hash_bytes(0, structure->bytes, structure->size);
    tuning **bucket = &gpu->tunings[(hash >> 32) % LC_KERNEL_BUCKETS];
    for (*out = *bucket; *out; *out = (*out)->next)
        if ((*out)->hash == hash && (*out)->size_class == size_class(recipe))
            return LC_OK;

    if (gpu->tuning_count == MAX_TUNINGS)
        lc_tunings_forget(gpu);
    if (!(*out = malloc(sizeof **out)))
        return lc_fail_memory(err);
    char *key = disk_key(gpu, pass, recipe);
    **out = (tuning){*bucket, hash, size_class(recipe), read_launch(key)};
    free(key);
    *bucket = *out;
    gpu->tuning_count++;
    return LC_OK;
}

lc_status lc_tuned_recipe(lc_device *device, const lc_pass *pass, const lc_launch *launch,
                          lc_recipe *recipe, lc_structure *structure, lc_error *err)
{
    lc_gpu *gpu = (lc_gpu *)device;
    if (is_empty(launch)) {
        tuning *found;
        lc_recipe tuned;
        LC_TRY(look_up(gpu, pass, recipe, structure, &found, err));
        /* A launch that suited one size of its class may be refused for another. */
        if (is_empty(&found->launch) ||
            lc_recipe_make(pass, &gpu->card, &found->launch, &tuned, err) != LC_OK)
            return LC_OK;
        *recipe = tuned;
    } else {
        LC_TRY(lc_recipe_make(pass, &gpu->card, launch, recipe, err));
    }
    lc_source_structure(pass, recipe, structure);
    return LC_OK;
}

lc_status lc_tuning_keep(lc_device *device, const lc_pass *pass, const lc_launch *launch,
                         lc_error *err)
{
    lc_gpu *gpu = (lc_gpu *)device;
    lc_recipe recipe;
    lc_structure structure;
    tuning *found;
    LC_TRY(look_up(gpu, pass, &recipe, &structure, &found, err));
    char *key = disk_key(gpu, pass, &recipe);
    if (!key)
        return lc_fail_memory(err);
    found->launch = *launch;
    lc_cache_put(key, launch, sizeof *launch);
    free(key);
    return LC_OK;
}
