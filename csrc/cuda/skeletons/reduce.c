/* Kernels that add a whole image up. Each block pays to merge its totals, so there are only as many
 * as fit on the card at once, and they stride. */
#include "cuda/recipe.h"

static lc_status reduce(const lc_pass *pass, const lc_card *card, int threads, int registers,
                        lc_recipe *recipe, lc_error *err)
{
    lc_stage_cost cost = lc_cost_of(&pass->before);
    int pixels = 32;
    while (pixels > 1 &&
           (pixels * cost.total > 48 || pixels * pass->before.expr.output_count > 48 ||
            pixels * cost.instructions > 1024))
        pixels /= 2;
    lc_recipe_set(recipe, "PIXELS", pixels);
    recipe->piece_bytes = pixels * cost.widest;
    int blocks = lc_recipe_resident(recipe, card, threads,
                                    registers + lc_load_registers(&pass->before, pixels));
    bool choose_grid = recipe->launch.grid[0] == 0;
    LC_TRY(lc_recipe_warps(recipe, LC_DIV_UP(pass->before.width, pixels), pass->before.height,
                           threads, err));
    if (choose_grid)
        recipe->launch.grid[0] = LC_MIN(recipe->launch.grid[0], blocks);
    return LC_OK;
}

lc_status lc_cuda_stats(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    int totals = (lc_type_size(pass->before.type) == 4 ? 12 : 6) * pass->before.expr.output_count;
    recipe->name = "stats";
    lc_recipe_set(recipe, "REAL", pass->before.type == LC_F32);
    return reduce(pass, card, 256, 32 + totals, recipe, err);
}

lc_status lc_cuda_histogram(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                            lc_error *err)
{
    int one_copy = pass->before.type == LC_U8 ? 256 * 4 * pass->before.expr.output_count : 0;
    int copies = 32;
    while (copies * one_copy > card->shared_per_block)
        copies /= 2;
    recipe->name = "histogram";
    recipe->launch.shared = LC_MAX(recipe->launch.shared, copies * one_copy);
    lc_recipe_set(recipe, "COPIES", copies);
    return reduce(pass, card, 1024, 40, recipe, err);
}
