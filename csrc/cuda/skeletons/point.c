/* Kernels in which a thread takes a few adjacent pixels of one row. */
#include "cuda/recipe.h"

enum {
    THREADS = 256,
    MAX_ACCESS = 64,    /* bytes that a thread takes from one image */
    MAX_LOADED = 96,    /* and from all: with a block of 1024 it has 64 registers */
    MAX_UNROLLED = 1024 /* instructions, to keep the compile short */
};

/* The fewest pixels that fill 16-byte stores, within the budgets. More only spreads a warp's
 * accesses over more cache lines. */
static int pixels_per_thread(const lc_pass *pass, int *piece_bytes)
{
    lc_stage_cost before = lc_cost_of(&pass->before), after = lc_cost_of(&pass->after);
    int stored = lc_stored_bytes(pass), widest = lc_widest_bytes(pass);
    int total = before.total + after.total + 4 * pass->before.expr.output_count;
    int pixels = 1, most = pass->placement.clipped ? MAX_ACCESS / 2 : MAX_ACCESS;
    while (pixels * stored % 16 != 0 && 2 * pixels * widest <= most &&
           2 * pixels * total <= MAX_LOADED &&
           2 * pixels * (before.instructions + after.instructions) <= MAX_UNROLLED)
        pixels *= 2;
    *piece_bytes = pixels * widest;
    return pixels;
}

/* Left to itself the compiler squeezes a kernel into 32 registers if it nearly fits, for the sake
 * of two full blocks to an SM. These would spill. */
static bool needs_room(const lc_pass *pass)
{
    for (int i = 0; i < pass->after.load_count; i++)
        if (pass->after.loads[i].is_table)
            return true;
    return pass->core || pass->placement.clipped;
}

lc_status lc_cuda_point(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    (void)card, (void)err;
    int pixels = pixels_per_thread(pass, &recipe->piece_bytes);
    recipe->name = "point";
    lc_recipe_set(recipe, "PIXELS", pixels);
    lc_recipe_set(recipe, "RESIDENT", needs_room(pass));
    lc_recipe_cover(recipe, LC_DIV_UP(pass->placement.x0 % pixels + pass->after.width, pixels),
                    pass->after.height, THREADS);
    return LC_OK;
}

lc_status lc_cuda_pad(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    LC_TRY(lc_cuda_point(pass, card, recipe, err));
    recipe->name = "pad";
    lc_recipe_set(recipe, "BORDER", recipe->skeleton.border.mode);
    return LC_OK;
}
