/* Its input is the result of `histogram`, and its own is a look-up table. */
#include "statistics/equalizer.h"
#include "skeletons/parts.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card;
    lc_shape table = pass->outputs[0]->shape;
    int threads = LC_MIN(table.width, 1024);
    config->item_bytes = sizeof(uint64_t);
    lc_config_set(config, "IS_FLOAT", lc_types[table.type].is_float);
    return lc_config_tiles(config, table.width / threads, table.channels, threads, err);
}

/* A tile is one channel's counters, of two i32 samples each. */
static lc_tiling choose_tiling(const lc_pass *pass)
{
    return (lc_tiling){2 * pass->outputs[0]->shape.width, 1};
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_equalizer *params = worker->params;
    lc_shape table = worker->pass->outputs[0]->shape;
    int c = tile.x / tile.width;
    const uint64_t *counts =
        (const uint64_t *)lc_load_source(worker->input->loads).address + c * table.width;
    uint64_t darkest = 0, so_far = 0;
    for (int v = 0; c < table.channels && v < table.width; v++) {
        darkest = darkest ? darkest : counts[v];
        so_far += counts[v];
        lc_sample_set((void *)worker->target.address, table.type, v * table.channels + c,
                      lc_equalized(v, table.width, so_far, darkest, params->pixels));
    }
}

const lc_skeleton lc_skeleton_equalizer = {
    .stores_itself = true,
    .reads_stored_input = true,
    .cuda = &(const lc_cuda_skeleton){"statistics/equalizer", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
