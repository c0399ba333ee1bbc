/* Running a pass on a GPU: finding or building its kernel, and packing its arguments. */
#include <stdio.h>

#include "cuda/compile.h"
#include "cuda/print.h"
#include "cuda/tuning.h"
#include "expr/curves.h"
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

/* `expr` is the stage's program or its curves. */
static void *pack_stage(const lc_stage *stage, const lc_expr *expr, stage_argument *out)
{
    size_t sources = LC_MAX(stage->load_count, 1) * sizeof(lc_source);
    size_t params = expr->param_count * sizeof *expr->params;
    memset(out->bytes, 0, sources + params + 8);
    for (int i = 0; i < stage->load_count; i++) {
        lc_source source = lc_load_source(&stage->loads[i]);
        memcpy(out->bytes + i * sizeof source, &source, sizeof source);
    }
    memcpy(out->bytes + sources, expr->params, params);
    return out;
}

static bool reads_an_image(const lc_expr *curves)
{
    for (int i = 0; i < curves->count; i++)
        if (curves->code[i].opcode == LC_LOOKUP)
            return true;
    return false;
}

/* Whether a kernel's tables may differ from the pass's curves. Notes their parameters for the next
 * time, as far as there is room. */
static bool curves_changed(const lc_pass *pass, lc_function *function)
{
    bool changed = false;
    for (int s = 0, noted = 0; s <= pass->step_count; s++) {
        const lc_expr *curves = &lc_pass_stage(pass, s)->curves;
        if (reads_an_image(curves) ||
            noted + curves->param_count > LC_COUNT(function->curve_params))
            return true;
        changed |= curves->output_count > 0 && !function->fill_curves;
        for (int i = 0; i < curves->param_count; i++, noted++) {
            changed |= function->curve_params[noted] != curves->params[i];
            function->curve_params[noted] = curves->params[i];
        }
    }
    return changed;
}

/* The tables belong to the kernel's module. Refilling them is safe while earlier passes are still
 * queued, because the card does all its work in order. */
static lc_status fill_curves(lc_gpu *gpu, const lc_pass *pass, lc_function *function, lc_error *err)
{
    if (!curves_changed(pass, function))
        return LC_OK;
    stage_argument packed[LC_MAX_STEPS + 1];
    void *arguments[LC_MAX_STEPS + 1];
    for (int s = 0, count = 0; s <= pass->step_count; s++) {
        const lc_stage *stage = lc_pass_stage(pass, s);
        if (stage->curves.output_count)
            arguments[count++] = pack_stage(stage, &stage->curves, &packed[s]);
    }
    CUfunction fill = function->fill_curves;
    CUresult result = fill ? 0 : lc_cu.module_function(&fill, function->module, LC_CURVE_KERNEL);
    if (result == 0)
        result =
            lc_cu.launch(fill, 1, 1, 1, LC_CURVE_LEVELS, 1, 1, 0, gpu->stream, arguments, NULL);
    function->fill_curves = result == 0 ? fill : NULL;
    return lc_driver_check(result, "launch a kernel", err);
}

static lc_status run_phase(lc_gpu *gpu, const lc_pass *pass, int phase, const lc_launch *launch,
                           lc_error *err)
{
    lc_config config;
    lc_kernel_key *key = &gpu->key;
    LC_TRY(lc_tuned_config(&gpu->device, pass, phase, launch, &config, key, err));
    lc_function *function = lc_kernels_find(gpu, key->hash, key->bytes, key->size);
    if (!function)
        LC_TRY(build(gpu, &config, key, &function, err));
    LC_TRY(fill_curves(gpu, pass, function, err));

    stage_argument after, before[LC_MAX_STEPS];
    lc_step_args steps[LC_MAX_STEPS];
    lc_target target = lc_pass_target(pass);
    void *arguments[3 + 3 * LC_MAX_STEPS] = {pack_stage(&pass->after, &pass->after.expr, &after),
                                             &target, &config.work};
    for (int s = 0; s < pass->step_count; s++) {
        steps[s] = lc_step_arguments(&pass->steps[s]);
        steps[s].band = config.band;
        arguments[3 + 3 * s] =
            pack_stage(&pass->steps[s].before, &pass->steps[s].before.expr, &before[s]);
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
