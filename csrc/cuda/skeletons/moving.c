/* Kernels that change where pixels are: each block takes a tile through shared memory. */
#include "cuda/recipe.h"

enum { SPARE_REGISTERS = 40, SHORT_STAGE = 48 /* instructions: one that is cheap to unroll */ };

lc_status lc_cuda_transpose(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                            lc_error *err)
{
    enum { THREADS = 256, BREADTH = 64 };
    int channels = pass->before.expr.output_count,
        instructions = lc_cost_of(&pass->before).instructions;
    int words = LC_DIV_UP(channels * lc_type_size(pass->before.type), 4);
    int length = words == 1 ? 128 : words == 2 ? 64 : 32, pixels = 1;
    while (pixels * lc_stored_bytes(pass) % 16 != 0 && 2 * pixels * lc_widest_bytes(pass) <= 48 &&
           2 * pixels * (instructions + lc_cost_of(&pass->after).instructions) <= 1024 &&
           2 * pixels * THREADS <= BREADTH * length)
        pixels *= 2;
    int loads = lc_load_registers(&pass->before, pixels), unroll = 1;
    while (instructions <= SHORT_STAGE && 2 * unroll * loads <= 32 &&
           2 * unroll * pixels * THREADS <= BREADTH * length)
        unroll *= 2;
    recipe->name = "transpose";
    recipe->piece_bytes = pixels * lc_widest_bytes(pass);
    lc_recipe_set(recipe, "PIXELS", pixels);
    lc_recipe_set(recipe, "LENGTH", length);
    lc_recipe_set(recipe, "UNROLL", unroll);
    lc_recipe_resident(recipe, card, THREADS,
                       SPARE_REGISTERS + unroll * loads + lc_load_registers(&pass->after, pixels));
    return lc_recipe_tiles(recipe, LC_DIV_UP(pass->after.width, length),
                           LC_DIV_UP(pass->after.height, BREADTH), THREADS, err);
}

/* Whether a stage gives the bytes of one image as they are. */
static bool is_plain(const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    const lc_node *node = stage->load_count == 1 ? stage->loads[0].node : NULL;
    if (!node || node->shape.type != LC_U8 || lc_compiled_step(stage->loads) != 1 ||
        node->shape.channels != expr->output_count)
        return false;
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction step = expr->code[expr->outputs[c]];
        if (step.opcode != LC_INPUT || step.arg[1] != c)
            return false;
    }
    return true;
}

lc_status lc_cuda_resample(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                           lc_error *err)
{
    enum { THREADS = 128, MOST_INPUT_ROWS = 320 };
    const lc_resample *plan = &recipe->skeleton.resample;
    int channels = pass->before.expr.output_count, run = LC_RESAMPLE_RUN(channels);
    int loads = lc_load_registers(&pass->before, run), pixels = plan->widens ? 4 : 1;
    bool in_batches = plan->shrinks && !plan->widens && loads <= 8 &&
                      lc_cost_of(&pass->before).instructions <= SHORT_STAGE;
    int ahead = in_batches ? 4 : 1;
    recipe->name = "resample";
    recipe->piece_bytes = run * lc_cost_of(&pass->before).widest;
    lc_recipe_set(recipe, "SHRINKS", plan->shrinks);
    lc_recipe_set(recipe, "PLAIN", plan->shrinks && is_plain(&pass->before));
    lc_recipe_set(recipe, "LIVE", plan->live);
    lc_recipe_set(recipe, "PIXELS", pixels);
    lc_recipe_set(recipe, "AHEAD", ahead);
    lc_recipe_set(recipe, "FINITE", recipe->skeleton.finite);
    int blocks = lc_recipe_resident(
        recipe, card, THREADS,
        ((plan->live + 1) * run + (4 + plan->shrinks) * (pixels - 1)) * channels + loads +
            lc_load_registers(&pass->after, pixels) + SPARE_REGISTERS);
    int across = LC_DIV_UP(pass->after.width, plan->tile), height = pass->after.height;
    double scale = plan->rows_per_row;
    int most = (int)LC_MAX(
        LC_MIN((plan->live > 1 ? MOST_INPUT_ROWS : MOST_INPUT_ROWS / 16) / scale, 128), 1);
    int band = recipe->skeleton.band =
        lc_band_height(height, across, blocks, LC_MIN(plan->live, most), most);
    int shared = 16 * plan->tile * LC_RESAMPLE_RECORD(plan->groups);
    if (plan->shrinks)
        shared += ((int)((band + plan->live) * scale) + 2) * LC_ROUND_UP(plan->live, 4) * 4 +
                  4 * (band + plan->live);
    recipe->launch.shared = LC_MAX(recipe->launch.shared, shared);
    return lc_recipe_tiles(recipe, across, LC_DIV_UP(height, recipe->skeleton.band), THREADS, err);
}

lc_status lc_cuda_gather(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    enum { THREADS = 256 };
    const lc_gather *gather = &recipe->skeleton.gather;
    recipe->name = "gather";
    recipe->piece_bytes = 4 * lc_stored_bytes(pass);
    lc_recipe_set(recipe, "GEOMETRY", gather->geometry);
    lc_recipe_set(recipe, "TAPS", gather->taps);
    lc_recipe_set(recipe, "FINITE", recipe->skeleton.finite);
    lc_recipe_resident(recipe, card, THREADS,
                       SPARE_REGISTERS + 4 * gather->taps +
                           2 * lc_load_registers(&pass->before, 2) +
                           lc_load_registers(&pass->after, 4));
    return lc_recipe_tiles(recipe, LC_DIV_UP(pass->after.width, 64),
                           LC_DIV_UP(pass->after.height, 32), THREADS, err);
}
