/* Blurs and resizes of u8 with any number of taps. A GPU takes two phases and a workspace. */
#include "skeletons/fixed/separable.h"
#include "skeletons/fixed/tiles.h"

#define TUNE(name, value) (getenv(name) ? atoi(getenv(name)) : (value))

/* See kernels/fixed/separable_wide.cuh. The CPU needs none. */
static lc_shape workspace_shape(const lc_task *task)
{
    if (task->node->device->is_host)
        return (lc_shape){1, 1, 1, LC_U8};
    const lc_separable *params = task->params;
    int slabs = params->is_resize
                    ? LC_DIV_UP(task->input_area.height, LC_FIXED_TILE)
                    : LC_DIV_UP(task->area.height, LC_FIXED_TILE) + 2 * params->down.steps - 1;
    return (lc_shape){LC_ROUND_UP(task->area.width, LC_FIXED_TILE) * LC_FIXED_TILE, slabs,
                      task->shape.channels, LC_U16};
}

enum { SPARE_REGISTERS = 48 };

/* Both phases have the same block, so that a launch which suits one suits the other. */
static int warps_of(const lc_separable *params)
{
    return TUNE("T_WARPS", params->is_resize ? 4 : 8);
}

static void set_phase(lc_config *config, const lc_separable *params, int phase, int warps_across,
                      int own_tiles, int chunk)
{
    lc_set_separable(config, params);
    lc_config_set(config, "PHASE", phase);
    lc_config_set(config, "WARPS_ACROSS", warps_across);
    lc_config_set(config, "OWN_TILES", own_tiles);
    lc_config_set(config, "CHUNK", chunk);
}

static lc_status configure_across(const lc_pass *pass, const lc_card *card, lc_config *config,
                                  lc_error *err)
{
    const lc_separable *params = lc_pass_params(pass);
    const lc_task *task = lc_pass_last_task(pass);
    int channels = task->shape.channels, warps = warps_of(params), threads = 32 * warps;
    int warps_across = params->is_resize ? 1 : warps, slabs = warps / warps_across;
    int own_tiles = params->is_resize ? 1
                                      : TUNE("T_OWN0", channels == 1   ? 4
                                                       : channels == 4 ? 1
                                                                       : 2);
    int chunk = TUNE("T_CHUNK", !params->is_resize ? 12 : channels == 1 ? 8 : 4);
    int tiles = warps_across * own_tiles, rows = slabs * LC_FIXED_TILE;
    int span = (params->is_resize ? 0 : tiles * LC_FIXED_TILE) + chunk * LC_FIXED_STEP;
    set_phase(config, params, 0, warps_across, own_tiles, chunk);
    lc_set_tile_store(config, pass);
    int loads = lc_set_tile_loader(config, lc_pass_before(pass), span, rows, threads);
    int sums = 8 * params->across.planes * own_tiles * channels;
    lc_config_resident_sharing(
        config, card, threads,
        TUNE("T_REGS0", (params->is_resize ? loads + sums : LC_MAX(loads, sums)) + 32),
        lc_planes_bytes(channels, rows, span));
    return lc_config_tiles(config, LC_DIV_UP(pass->after.width, tiles * LC_FIXED_TILE),
                           LC_DIV_UP(task->extra_output->shape.height, slabs), threads, err);
}

static lc_status configure_down(const lc_pass *pass, const lc_card *card, lc_config *config,
                                lc_error *err)
{
    const lc_separable *params = lc_pass_params(pass);
    int warps = warps_of(params), warps_across = TUNE("T_ACROSS1", params->is_resize ? 1 : 4);
    int own_tiles = params->is_resize ? 1 : TUNE("T_OWN1", 4);
    int rows = warps / warps_across * own_tiles * LC_FIXED_TILE;
    set_phase(config, params, 1, warps_across, own_tiles, 1);
    lc_set_tile_store(config, pass);
    lc_set_tile_loader(config, lc_pass_before(pass), LC_FIXED_STEP, LC_FIXED_TILE, 32 * warps);
    int sums = 8 * (params->down.planes + 1) * own_tiles, slabs = 4 * (own_tiles + 3);
    lc_config_resident(config, card, 32 * warps, TUNE("T_REGS1", sums + slabs + 36));
    return lc_config_tiles(config, LC_DIV_UP(pass->after.width, warps_across * LC_FIXED_TILE),
                           LC_DIV_UP(pass->after.height, rows), 32 * warps, err);
}

static const lc_cuda_skeleton on_gpu[] = {{"fixed/separable_wide", configure_across},
                                          {"fixed/separable_wide", configure_down}};
static const lc_cpu_skeleton on_cpu[2] = {{lc_separable_tiling, lc_separable_run}};

const lc_skeleton lc_skeleton_fixed_blur_wide = {
    .footprint = lc_separable_footprint,
    .workspace_shape = workspace_shape,
    .measure_table = lc_separable_measure,
    .fill_table = lc_separable_fill_blur,
    .table_ignores_position = true,
    .extra_phases = 1,
    .cuda = on_gpu,
    .cpu = on_cpu,
};

const lc_skeleton lc_skeleton_fixed_resize_wide = {
    .footprint = lc_separable_footprint,
    .workspace_shape = workspace_shape,
    .measure_table = lc_separable_measure,
    .table_recipe = lc_separable_resize_recipe,
    .extra_phases = 1,
    .cuda = on_gpu,
    .cpu = on_cpu,
};
