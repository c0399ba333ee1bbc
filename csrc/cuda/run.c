/* Running a pass on a GPU: finding or building its kernel, and packing its arguments. */
#include <stdio.h>

#include "cuda/compile.h"
#include "cuda/print.h"
#include "cuda/tuning.h"
#include "plan/addresses.h"

static lc_status build(lc_gpu *gpu, const lc_config *config, const lc_kernel_key *key,
                       lc_function **out, lc_error *err)
{
    char *source = lc_print_kernel(key), name[64];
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
    snprintf(name, sizeof name, "lucida_%s", lc_kernel_name(config->kernel));
    status = lc_kernels_add(gpu, key->bytes, key->size, binary.image, name, out, err);
    lc_bytes_clear(&binary.bytes);
    return status;
}

/* Room for a stage as a kernel argument: the struct that cuda/print.c prints, padding included. */
typedef struct {
    _Alignas(lc_source) uint8_t bytes[LC_MAX_LOADS * sizeof(lc_source) + LC_MAX_CODE * 4 + 8];
} stage_argument;

static void *pack_stage(const lc_stage *stage, stage_argument *out)
{
    size_t sources = LC_MAX(stage->load_count, 1) * sizeof(lc_source);
    size_t params = stage->expr.param_count * sizeof *stage->expr.params;
    memset(out->bytes, 0, sources + params + 8);
    for (int i = 0; i < stage->load_count; i++) {
        lc_source source = lc_load_source(&stage->loads[i]);
        memcpy(out->bytes + i * sizeof source, &source, sizeof source);
    }
    memcpy(out->bytes + sources, stage->expr.params, params);
    return out;
}

static lc_status run_phase(lc_gpu *gpu, const lc_pass *pass, int phase, const lc_launch *launch,
                           lc_error *err)
{
    lc_config config;
    lc_kernel_key key;
    LC_TRY(lc_tuned_config(&gpu->device, pass, phase, launch, &config, &key, err));
    lc_function *function = lc_kernels_find(gpu, key.hash, key.bytes, key.size);
    if (!function)
        LC_TRY(build(gpu, &config, &key, &function, err));

    stage_argument after, before[LC_MAX_STEPS];
    lc_step_args steps[LC_MAX_STEPS];
    lc_target target = lc_pass_target(pass);
    void *arguments[3 + 3 * LC_MAX_STEPS] = {pack_stage(&pass->after, &after), &target,
                                             &config.work};
    for (int s = 0; s < pass->step_count; s++) {
        steps[s] = lc_step_arguments(&pass->steps[s]);
        steps[s].band = config.band;
        arguments[3 + 3 * s] = pack_stage(&pass->steps[s].before, &before[s]);
        arguments[4 + 3 * s] = &steps[s];
        arguments[5 + 3 * s] = pass->steps[s].task->params;
    }
    if (phase == 0 && lc_pass_skeleton(pass)->accumulates)
        LC_TRY(lc_driver_check(lc_cu.fill(target.address, 0, target.end, gpu->stream),
                               "clear memory on the GPU", err));
    return lc_function_launch(gpu, function, &config.launch, arguments, err);
}

lc_status lc_gpu_run(lc_gpu *gpu, const lc_pass *pass, const lc_launch *launch, lc_error *err)
{
    for (int phase = 0; phase <= lc_pass_skeleton(pass)->extra_phases; phase++)
        LC_TRY(run_phase(gpu, pass, phase, launch, err));
    return LC_OK;
}
