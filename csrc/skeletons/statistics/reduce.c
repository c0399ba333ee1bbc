#include "skeletons/statistics/reduce.h"

lc_status lc_configure_reduction(const lc_pass *pass, const lc_card *card, int threads,
                                 int registers, lc_config *config, lc_error *err)
{
    lc_stage_cost cost = lc_cost_of(lc_pass_before(pass));
    int pixels = 32;
    while (pixels > 1 &&
           (pixels * cost.total > 48 || pixels * lc_pass_before(pass)->expr.output_count > 48 ||
            pixels * cost.instructions > 1024))
        pixels /= 2;
    lc_config_set(config, "PIXELS", pixels);
    config->item_bytes = pixels * cost.widest;
    int blocks = lc_config_resident(config, card, threads,
                                    registers + lc_load_registers(lc_pass_before(pass), pixels));
    bool choose_grid = config->launch.grid[0] == 0;
    LC_TRY(lc_config_warps(config, LC_DIV_UP(lc_pass_before(pass)->width, pixels),
                           lc_pass_before(pass)->height, threads, err));
    if (choose_grid)
        config->launch.grid[0] = LC_MIN(config->launch.grid[0], blocks);
    return LC_OK;
}

lc_tiling lc_reduction_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_row_tiling(pass);
    return (lc_tiling){tiling.width, tiling.height, 1, pass->outputs[0]->shape.width};
}

void lc_take_samples(const lc_worker *worker, lc_rect tile, lc_sample_taker *take)
{
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            const void *const *planes = lc_interpret(worker->before, x, y, n, NULL);
            for (int c = 0; c < worker->channels; c++)
                take(worker, c, planes[c], n);
        }
    }
}
