/* Blurs and resizes of u8 whose taps a warp can hold in registers. */
#include "skeletons/fixed/separable.h"

#include <assert.h>

#include "skeletons/fixed/tile_cpu.h"
#include "skeletons/fixed/tiles.h"
#include "skeletons/geometry/axis.h"

lc_rect lc_separable_footprint(const lc_task *task, lc_rect result)
{
    const lc_separable *params = task->params;
    const lc_axis *axes = task->table_source;
    return params->is_resize ? lc_resize_footprint(&axes[0], &axes[1], result)
                             : lc_grow_rect(result, params->radius, params->radius);
}

void lc_set_separable(lc_config *config, const lc_separable *params)
{
    lc_config_set(config, "RESIZES", params->is_resize);
    lc_config_set(config, "SHARPENS", params->sharpens);
    lc_config_set(config, "X_PLANES", params->across.planes);
    lc_config_set(config, "Y_PLANES", params->down.planes);
}

enum {
    WARPS = 4,
    COPIED_BUFFERS = 3,    /* so two slabs are in flight */
    SPARE_REGISTERS = 56,  /* for sums, addresses, counters and the like */
    TILE_REGISTERS = 8,    /* more of those, for each further tile of a warp */
    RESIZE_REGISTERS = 12, /* and for following the table of a resize */
    MOST_REGISTERS = 168,  /* with which an SM still holds twelve warps */
    LEAST_REGISTERS = 128,
};

/* How a block works on its strip. */
typedef struct {
    int warps, own_tiles, store_warps, buffers;
    int channels, input_channels;
} strip_shape;

/* The input columns that a strip can need. They start at a multiple of 16. */
static int span_of(const lc_separable *params, const strip_shape *shape)
{
    int groups = params->across.groups, tiles = shape->warps * shape->own_tiles;
    if (!params->is_resize)
        return (tiles + groups / 2 * 2) * LC_FIXED_TILE;
    return LC_ROUND_UP(12 + (tiles - 1) * groups * LC_FIXED_ADVANCE + groups * LC_FIXED_TILE, 16);
}

static int shared_bytes(const lc_separable *params, const strip_shape *shape)
{
    int stored = shape->store_warps * shape->own_tiles * LC_FIXED_TILE;
    return shape->buffers *
               lc_tile_bytes(shape->input_channels, LC_FIXED_TILE, span_of(params, shape)) +
           shape->warps / shape->store_warps *
               lc_tile_bytes(shape->channels, LC_FIXED_TILE, stored);
}

/* An estimate of a thread's registers, most of which hold weights and slabs. */
static int registers_for(const lc_separable *params, const strip_shape *shape)
{
    int across = 2 * params->across.groups * params->across.planes;
    if (params->is_steep) /* two open rows, and the sums across */
        return shape->own_tiles * (across + 16 * shape->channels) + 16 * shape->channels +
               SPARE_REGISTERS + RESIZE_REGISTERS;
    int down = 2 * params->down.groups * params->down.planes, slabs = params->down.groups;
    int tile =
        4 * slabs * shape->channels + (params->sharpens ? slabs + 1 : 0) * shape->input_channels;
    return (params->is_resize ? shape->own_tiles : params->filters) * across +
           params->filters * down + shape->own_tiles * tile + SPARE_REGISTERS +
           (shape->own_tiles - 1) * TILE_REGISTERS + (params->is_resize ? RESIZE_REGISTERS : 0);
}

/* A warp with more tiles reads fewer samples twice, but needs more registers. That pays for grey,
 * and for blurs that the arithmetic limits and not the memory. */
static strip_shape shape_of(const lc_separable *params, int channels, int input_channels,
                            bool copies)
{
    bool has_many_sums = !params->is_resize && params->across.groups > 2;
    strip_shape shape = {.warps = WARPS,
                         .own_tiles = channels == 1                    ? 4
                                      : channels == 2 || has_many_sums ? 2
                                                                       : 1,
                         .buffers = copies ? COPIED_BUFFERS : 2,
                         .channels = channels,
                         .input_channels = input_channels};
    while (shape.own_tiles > 1 && registers_for(params, &shape) > MOST_REGISTERS)
        shape.own_tiles /= 2;
    /* On an H100, these moderate reductions are 4 to 10% quicker in smaller blocks. */
    int slabs = params->down.groups;
    if (params->is_resize && channels == 3 && copies && (slabs == 4 || slabs == 5))
        shape.warps = 2;
    for (;;) {
        /* A warp stores its own results only if their rows are whole sectors of 32 bytes. */
        shape.store_warps = shape.own_tiles * channels % 2 ? shape.warps : 1;
        if (shared_bytes(params, &shape) <= LC_STATIC_SHARED)
            return shape;
        if (shape.buffers > 2)
            shape.buffers--;
        else
            shape.warps /= 2;
        assert(shape.warps > 0);
    }
}

/* Whether every channel of a stage is one value, with one border. */
static bool is_grey(const lc_step *step)
{
    const lc_expr *expr = &step->before.expr;
    const unsigned *border = step->task->border.value;
    for (int c = 1; c < expr->output_count; c++)
        if (expr->outputs[c] != expr->outputs[0] || border[c] != border[0])
            return false;
    return expr->output_count > 1;
}

/* Whether a stage only loads a u8 image of one channel, in order. */
static bool loads_grey(const lc_stage *stage)
{
    const lc_load *load = stage->loads;
    return stage->expr.count == 1 && stage->expr.code[0].opcode == LC_INPUT && load->map.dx == 1 &&
           load->image->shape.type == LC_U8 && load->image->shape.channels == 1;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_separable *params = lc_pass_params(pass);
    const lc_stage *before = lc_pass_before(pass);
    int channels = before->expr.output_count;
    bool grey = is_grey(pass->steps),
         verbatim = grey ? loads_grey(before) : lc_stage_is_verbatim(before);
    bool copies = verbatim && lc_can_copy_tiles(card, before);
    strip_shape shape = shape_of(params, channels, grey ? 1 : channels, copies);
    int threads = 32 * shape.warps, span = span_of(params, &shape);
    bool byte_shift = !params->any_shift;
    for (int f = 0; f < params->filters; f++)
        byte_shift &= params->channel[f].shift == 8;
    lc_set_separable(config, params);
    lc_config_set(config, "X_GROUPS", params->across.groups);
    lc_config_set(config, "Y_GROUPS", params->is_steep ? 1 : params->down.groups);
    lc_config_set(config, "STEEP", params->is_steep);
    lc_config_set(config, "BYTE_SHIFT", byte_shift);
    lc_config_set(config, "FILTERS", params->filters);
    lc_config_set(config, "GREY", grey);
    lc_config_set(config, "GREY_VERBATIM", grey && verbatim);
    lc_config_set(config, "OWN_TILES", shape.own_tiles);
    lc_config_set(config, "STORE_WARPS", shape.store_warps);
    lc_config_set(config, "BUFFERS", shape.buffers);
    lc_config_set(config, "SPAN", span);
    lc_set_tile_store(config, pass, LC_MIN(8 * shape.own_tiles, 16));
    lc_tile_loader loader = {.before = before,
                             .is_verbatim = verbatim,
                             .copies = copies,
                             .holds = true,
                             .batches = params->is_steep && channels < 4,
                             .width = span,
                             .rows = LC_FIXED_TILE,
                             .threads = threads};
    int registers = lc_set_tile_loader(config, &loader) + registers_for(params, &shape);
    registers = LC_MAX(registers, LEAST_REGISTERS);
    int at_once =
        lc_config_resident_sharing(config, card, threads, registers, shared_bytes(params, &shape));

    /* A band starts with slabs that make no results, so the longer the better, up to a point. */
    int strips = LC_DIV_UP(pass->after.width, shape.warps * shape.own_tiles * LC_FIXED_TILE);
    int rows = LC_DIV_UP(pass->after.height, LC_FIXED_TILE);
    int band = lc_band_height(rows, strips, at_once, 1, 8 * params->down.groups);
    config->band = band * LC_FIXED_TILE;
    return lc_config_tiles(config, strips, LC_DIV_UP(rows, band), threads, err);
}

static const lc_cuda_skeleton on_gpu = {"fixed/separable", configure};

/* Copies a blur's weights into the middle of room for a larger radius. */
static void widen(int16_t *to, int radius, const lc_task *blur)
{
    int own = ((const lc_separable *)blur->params)->radius;
    const int16_t *from = blur->table_source;
    for (int axis = 0; axis < 2; axis++, from += 2 * own + 1, to += 2 * radius + 1)
        memcpy(to + radius - own, from, (2 * own + 1) * sizeof *to);
}

enum { MOST_MERGED_GROUPS = 12 }; /* of all the filters together: each takes up to 12 registers */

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
    all.across.groups = all.down.groups = lc_fixed_blur_groups(all.radius);
    if (all.filters * all.across.groups > MOST_MERGED_GROUPS)
        return false;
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
    .cpu = &(const lc_cpu_skeleton){lc_fixed_blur_tiling, lc_fixed_blur_run},
};

const lc_skeleton lc_skeleton_fixed_resize = {
    .footprint = lc_separable_footprint,
    .measure_table = lc_separable_measure,
    .table_recipe = lc_separable_resize_recipe,
    .cuda = &on_gpu,
    .cpu = &(const lc_cpu_skeleton){lc_fixed_resize_tiling, lc_fixed_resize_run},
};
