#include "cuda/recipe.h"

#include <assert.h>
#include <limits.h>

static lc_cuda_skeleton *const skeletons[LC_SKELETON_COUNT] = {
    [LC_SKELETON_POINT] = lc_cuda_point,         [LC_SKELETON_PAD] = lc_cuda_pad,
    [LC_SKELETON_TRANSPOSE] = lc_cuda_transpose, [LC_SKELETON_STENCIL] = lc_cuda_stencil,
    [LC_SKELETON_COLUMNS] = lc_cuda_columns,     [LC_SKELETON_ROWS] = lc_cuda_rows,
    [LC_SKELETON_MEDIAN] = lc_cuda_median,       [LC_SKELETON_RESAMPLE] = lc_cuda_resample,
    [LC_SKELETON_GATHER] = lc_cuda_gather,       [LC_SKELETON_STATS] = lc_cuda_stats,
    [LC_SKELETON_HISTOGRAM] = lc_cuda_histogram, [LC_SKELETON_DWT] = lc_cuda_dwt,
    [LC_SKELETON_IDWT] = lc_cuda_idwt,
};

lc_status lc_recipe_make(const lc_pass *pass, const lc_card *card, const lc_launch *launch,
                         lc_recipe *recipe, lc_error *err)
{
    *recipe = (lc_recipe){.launch = *launch};
    if (pass->core)
        recipe->skeleton = *pass->core->skeleton;
    return skeletons[lc_pass_kind(pass)](pass, card, recipe, err);
}

void lc_recipe_set(lc_recipe *recipe, const char *name, int value)
{
    assert(recipe->setting_count < LC_COUNT(recipe->settings));
    recipe->settings[recipe->setting_count++] = (lc_setting){name, value};
}

static void set_line(int sides[3], int x)
{
    sides[0] = x;
    sides[1] = sides[2] = 1;
}

void lc_recipe_cover(lc_recipe *recipe, int columns, int rows, int threads)
{
    lc_launch *launch = &recipe->launch;
    if (launch->block[0] == 0)
        set_line(launch->block, threads);
    uint64_t items = (uint64_t)columns * LC_DIV_UP(rows, launch->block[1] * launch->block[2]);
    if (launch->grid[0] == 0)
        set_line(launch->grid, (int)LC_MIN(LC_DIV_UP(items, launch->block[0]), INT_MAX));
    recipe->cover = (lc_cover){items, UINT64_MAX / columns, columns, rows};
}

lc_status lc_recipe_warps(lc_recipe *recipe, int columns, int rows, int most, lc_error *err)
{
    const int *block = recipe->launch.block;
    if (block[0] % 32 != 0 || lc_block_threads(&recipe->launch) > most)
        return lc_fail(
            err, LC_ERR_ARGUMENT,
            "the block is %dx%dx%d, and a %s pass needs one whose x is a multiple of 32, "
            "with at most %d threads: 32x1, 32x2, 64x1 and so on to %dx1",
            block[0], block[1], block[2], recipe->name, most, most);
    lc_recipe_set(recipe, "THREADS", most);
    lc_recipe_cover(recipe, columns, rows, most);
    return LC_OK;
}

lc_status lc_recipe_tiles(lc_recipe *recipe, int columns, int rows, int threads, lc_error *err)
{
    lc_launch *launch = &recipe->launch;
    const int *block = launch->block;
    if (block[0] != 0 && (block[0] != threads || lc_block_threads(launch) != threads))
        return lc_fail(err, LC_ERR_ARGUMENT, "the block is %dx%dx%d, and a %s pass needs %dx1",
                       block[0], block[1], block[2], recipe->name, threads);
    lc_recipe_set(recipe, "THREADS", threads);
    set_line(launch->block, 1); /* a tile is a piece for a block of one */
    lc_recipe_cover(recipe, columns, rows, 1);
    set_line(launch->block, threads);
    return LC_OK;
}

int lc_recipe_resident(lc_recipe *recipe, const lc_card *card, int threads, int registers)
{
    int warps = 4 * (card->registers_per_sm / 4 / 32 / LC_ROUND_UP(LC_MIN(registers, 256), 8));
    int blocks = LC_MAX(LC_MIN(warps * 32, card->threads_per_sm) / threads, 1);
    blocks = LC_MIN(blocks, card->blocks_per_sm);
    lc_recipe_set(recipe, "RESIDENT", blocks);
    return blocks * card->sms;
}

int lc_band_height(int height, int across, int at_once, int least, int most)
{
    int64_t waves = LC_DIV_UP((int64_t)LC_DIV_UP(height, most) * across, at_once);
    int bands = (int)LC_MAX(waves * at_once / across, 1);
    return LC_MAX(LC_DIV_UP(height, bands), least);
}

int lc_compiled_step(const lc_load *load)
{
    return abs(load->map.dx) <= 2 ? load->map.dx : 0;
}

/* A look-up or a call of a long function counts as many, because all the values around it must wait
 * in registers. */
static int instruction_cost(lc_instruction step)
{
    switch (step.opcode) {
    case LC_PARAM: return 0;
    case LC_LOOKUP:
    case LC_MOD:
    case LC_POW:
    case LC_ATAN2:
    case LC_CBRT:
    case LC_EXP:
    case LC_LOG:
    case LC_SIN:
    case LC_COS: return 24;
    default: return 1;
    }
}

lc_stage_cost lc_cost_of(const lc_stage *stage)
{
    lc_stage_cost cost = {0};
    for (int i = 0; i < stage->expr.count; i++)
        cost.instructions += instruction_cost(stage->expr.code[i]);
    for (const lc_load *load = stage->loads; load < stage->loads + stage->load_count; load++) {
        if (!load->node || load->is_table)
            continue;
        int step = abs(lc_compiled_step(load));
        /* Without a known step, each sample takes a register of its own. */
        int bytes = step ? step * lc_pixel_size(load->node->shape) : 4 * load->node->shape.channels;
        cost.widest = LC_MAX(cost.widest, bytes);
        cost.total += bytes;
    }
    return cost;
}

int lc_load_registers(const lc_stage *stage, int pixels)
{
    int registers = LC_DIV_UP(lc_cost_of(stage).total * pixels, 4);
    for (int i = 0; i < stage->load_count; i++)
        registers += stage->loads[i].map.shifted ? 6 : 1;
    return registers;
}

int lc_widest_bytes(const lc_pass *pass)
{
    int loaded = LC_MAX(lc_cost_of(&pass->before).widest, lc_cost_of(&pass->after).widest);
    return LC_MAX(loaded, lc_stored_bytes(pass));
}
