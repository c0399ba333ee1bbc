/* Blurs and resizes of u8 whose taps a warp can hold in registers. */
#include "skeletons/fixed/separable.h"

#include "skeletons/fixed/tiles.h"
#include "skeletons/geometry/axis.h"

lc_rect lc_separable_footprint(const lc_task *task, lc_rect result)
{
    const lc_separable *params = task->params;
    if (!params->is_resize)
        return (lc_rect){result.x - params->radius, result.y - params->radius,
                         result.width + 2 * params->radius, result.height + 2 * params->radius};
    const lc_axis *axes = task->table_source;
    int left, right, top, bottom;
    lc_axis_footprint(&axes[0], result.x, result.width, &left, &right);
    lc_axis_footprint(&axes[1], result.y, result.height, &top, &bottom);
    return (lc_rect){left, top, right - left, bottom - top};
}

void lc_set_separable(lc_config *config, const lc_separable *params)
{
    lc_config_set(config, "RESIZES", params->is_resize);
    lc_config_set(config, "SHARPENS", params->sharpens);
    lc_config_set(config, "X_PLANES", params->across.planes);
    lc_config_set(config, "Y_PLANES", params->down.planes);
}

#define TUNE(name, value) (getenv(name) ? atoi(getenv(name)) : (value))

enum {
    STATIC_SHARED = 48 << 10, /* the most that a kernel may declare */
    SPARE_REGISTERS = 48,     /* for sums, addresses, counters and the like */
};

/* How a block's strip is shared out among its warps. */
typedef struct {
    int tiles;                   /* across the strip */
    int own_tiles, own_channels; /* of each warp */
} strip_shape;

/* The input columns that a strip can need. They start at a multiple of 16. */
static int span_of(const lc_separable *params, int tiles)
{
    int steps = params->across.steps;
    int before_last =
        params->is_resize ? (tiles - 1) * steps * LC_FIXED_ADVANCE + 12 : tiles * LC_FIXED_TILE;
    return LC_ROUND_UP(before_last + steps * LC_FIXED_STEP, 16);
}

static int shared_bytes(const lc_separable *params, int channels, int tiles)
{
    return 2 * (lc_planes_bytes(channels, LC_FIXED_TILE, span_of(params, tiles)) +
                lc_planes_bytes(channels, LC_FIXED_TILE, tiles * LC_FIXED_TILE));
}

static strip_shape shape_of(const lc_separable *params, int channels)
{
    int steps = LC_MAX(params->across.steps, params->down.steps);
    strip_shape shape = {channels == 1 ? 16 : 8, steps <= 2 ? 4 : 2, 1};
    if (params->is_resize)
        shape = channels == 1 ? (strip_shape){8, 2, 1} : (strip_shape){4, 1, channels};
    shape.tiles = TUNE("T_TILES", shape.tiles);
    shape.own_tiles = TUNE("T_OWN", shape.own_tiles);
    shape.own_channels = TUNE("T_ALL", shape.own_channels > 1) ? channels : 1;
    while (shared_bytes(params, channels, shape.tiles) > STATIC_SHARED)
        shape.tiles /= 2;
    return shape;
}

/* The registers of a warp's weights and slabs. */
static int held_registers(const lc_separable *params, strip_shape shape)
{
    int across = 4 * params->across.steps * params->across.planes;
    int down = 4 * params->down.steps * params->down.planes;
    int slabs = 2 * params->down.steps, part = 4 * slabs + (params->sharpens ? slabs + 1 : 0);
    return (params->is_resize ? shape.own_tiles : 1) * across + down +
           shape.own_tiles * shape.own_channels * part;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_separable *params = lc_pass_params(pass);
    const lc_stage *before = lc_pass_before(pass);
    int channels = before->expr.output_count;
    strip_shape shape = shape_of(params, channels);
    int threads = 32 * (shape.tiles / shape.own_tiles) * (channels / shape.own_channels);
    int span = span_of(params, shape.tiles);
    lc_set_separable(config, params);
    lc_config_set(config, "X_STEPS", params->across.steps);
    lc_config_set(config, "Y_STEPS", params->down.steps);
    lc_config_set(config, "TILES", shape.tiles);
    lc_config_set(config, "OWN_TILES", shape.own_tiles);
    lc_config_set(config, "OWN_CHANNELS", shape.own_channels);
    lc_config_set(config, "SPAN", span);
    lc_set_tile_store(config, pass);
    int registers = lc_set_tile_loader(config, before, span, LC_FIXED_TILE, threads) +
                    held_registers(params, shape) + SPARE_REGISTERS;
    registers = TUNE("T_REGS", registers);
    int at_once = lc_config_resident_sharing(config, card, threads, registers,
                                             shared_bytes(params, channels, shape.tiles));

    /* A band starts with slabs that make no results, so the longer the better, up to a point. */
    int strips = LC_DIV_UP(pass->after.width, shape.tiles * LC_FIXED_TILE);
    int rows = LC_DIV_UP(pass->after.height, LC_FIXED_TILE);
    int band = lc_band_height(rows, strips, at_once, 1, TUNE("T_BAND", 16 * params->down.steps));
    config->band = band * LC_FIXED_TILE;
    return lc_config_tiles(config, strips, LC_DIV_UP(rows, band), threads, err);
}

static const lc_cuda_skeleton on_gpu = {"fixed/separable", configure};
static const lc_cpu_skeleton on_cpu = {lc_separable_tiling, lc_separable_run};

/* Copies a blur's weights into the middle of room for a larger radius. */
static void widen(int16_t *to, int radius, const lc_task *blur)
{
    int own = ((const lc_separable *)blur->params)->radius;
    const int16_t *from = blur->table_source;
    for (int axis = 0; axis < 2; axis++, from += 2 * own + 1, to += 2 * radius + 1)
        memcpy(to + radius - own, from, (2 * own + 1) * sizeof *to);
}

/* A weight of 0 adds nothing to a sum of integers, so blurs of any radii can run as one. */
static bool merge_blurs(const lc_task *const *siblings, int count, lc_tasks *tasks, lc_task *merged)
{
    lc_separable all = {.filters = merged->shape.channels};
    for (int i = 0; i < count; i++) {
        const lc_separable *own = siblings[i]->params;
        if (own->filters > 1)
            return false;
        all.radius = LC_MAX(all.radius, own->radius);
        all.sharpens |= own->sharpens;
        all.across.planes = LC_MAX(all.across.planes, own->across.planes);
        all.down.planes = LC_MAX(all.down.planes, own->down.planes);
    }
    all.across.steps = all.down.steps = lc_fixed_blur_steps(all.radius);
    size_t each = 2 * (2 * (size_t)all.radius + 1), size = all.filters * each * sizeof(int16_t);
    int16_t *weights = lc_arena_take(&tasks->arena, size);
    lc_separable *params = lc_arena_take(&tasks->arena, sizeof all);
    if (!weights || !params)
        return false;
    for (int i = 0, c = 0; i < count; i++) {
        for (int end = c + siblings[i]->shape.channels; c < end; c++) {
            all.channel[c] = ((const lc_separable *)siblings[i]->params)->channel[0];
            widen(weights + c * each, all.radius, siblings[i]);
        }
    }
    *params = all;
    merged->params = params;
    merged->table_source = weights;
    merged->table_source_size = size;
    return true;
}

const lc_skeleton lc_skeleton_fixed_blur = {
    .footprint = lc_separable_footprint,
    .measure_table = lc_separable_measure,
    .fill_table = lc_separable_fill_blur,
    .table_ignores_position = true,
    .merge = merge_blurs,
    .cuda = &on_gpu,
    .cpu = &on_cpu,
};

const lc_skeleton lc_skeleton_fixed_resize = {
    .footprint = lc_separable_footprint,
    .measure_table = lc_separable_measure,
    .table_recipe = lc_separable_resize_recipe,
    .cuda = &on_gpu,
    .cpu = &on_cpu,
};
