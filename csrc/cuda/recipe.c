#include "cuda/recipe.h"

#include <assert.h>
#include <limits.h>

static lc_cuda_skeleton *const skeletons[LC_SKELETON_COUNT] = {
    [LC_SKELETON_POINT] = lc_cuda_point,
    [LC_SKELETON_PAD] = lc_cuda_pad,
};

lc_status lc_recipe_make(const lc_pass *pass, const lc_card *card, const lc_launch *launch,
                         lc_recipe *recipe, lc_error *err)
{
    *recipe = (lc_recipe){.launch = *launch};
    if (pass->core)
        recipe->skeleton = pass->core->skeleton;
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

int lc_compiled_step(const lc_load *load)
{
    return abs(load->map.dx) <= 2 ? load->map.dx : 0;
}

lc_stage_cost lc_cost_of(const lc_stage *stage)
{
    lc_stage_cost cost = {.instructions = stage->expr.count - stage->expr.param_count};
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
