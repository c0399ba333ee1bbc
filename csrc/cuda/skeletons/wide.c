/* Filters whose windows are too large for registers. */
#include "cuda/recipe.h"

enum { WARP = 32, THREADS = 128, SPARE_REGISTERS = 48 };

/* The registers that one sample's total takes. */
static int set_combine(lc_recipe *recipe)
{
    lc_recipe_set(recipe, "COMBINE", recipe->skeleton.filter.combine);
    lc_recipe_set(recipe, "FINITE", recipe->skeleton.finite);
    return recipe->skeleton.filter.combine == LC_DOUBLE_SUM ? 2 : 1;
}

lc_status lc_cuda_columns(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                          lc_error *err)
{
    int words = set_combine(recipe) * pass->before.expr.output_count;
    int pixels = words <= 3 ? 4 : words <= 6 ? 2 : 1;
    recipe->name = "columns";
    recipe->piece_bytes = pixels * lc_widest_bytes(pass);
    lc_recipe_set(recipe, "PIXELS", pixels);
    lc_recipe_resident(recipe, card, WARP,
                       (LC_TAP_GROUP + 1) * pixels * words + SPARE_REGISTERS +
                           lc_load_registers(&pass->before, pixels) +
                           lc_load_registers(&pass->after, pixels));
    return lc_recipe_tiles(recipe, LC_DIV_UP(pass->after.width, WARP * pixels),
                           LC_DIV_UP(pass->after.height, LC_TAP_GROUP), WARP, err);
}

lc_status lc_cuda_rows(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    int words = set_combine(recipe) * pass->before.expr.output_count;
    recipe->name = "rows";
    recipe->piece_bytes = LC_TAP_GROUP * lc_stored_bytes(pass);
    lc_recipe_resident(recipe, card, THREADS,
                       (LC_TAP_GROUP + 4) * words + SPARE_REGISTERS + 24 +
                           lc_load_registers(&pass->before, 4) +
                           lc_load_registers(&pass->after, LC_TAP_GROUP));
    return lc_recipe_warps(recipe, 32 * LC_DIV_UP(pass->after.width, 32 * LC_TAP_GROUP),
                           pass->after.height, THREADS, err);
}

lc_status lc_cuda_median(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    (void)card;
    recipe->name = "median";
    recipe->piece_bytes = 4 * lc_widest_bytes(pass);
    lc_recipe_set(recipe, "RADIUS", recipe->skeleton.filter.x_radius);
    return lc_recipe_tiles(recipe, LC_DIV_UP(pass->after.width, 64),
                           LC_DIV_UP(pass->after.height, 16), 256, err);
}
