/* The skeleton of kernels/objects/paint.cuh. Its input is a forest, which it reads by itself. */
#include "cpu/forest.h"
#include "cpu/streaming.h"
#include "skeletons/objects/objects.h"

enum { THREADS = 256 };

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_forest_params *p = lc_pass_params(pass);
    int stored = lc_stored_bytes(pass);
    int pixels = lc_pixels_of_stage(&pass->after, stored == 1 ? 16 : stored == 2 ? 8 : 4);
    lc_config_set(config, "NUMBERED", p->is_numbered);
    lc_config_set(config, "PIXELS", pixels);
    config->item_bytes = pixels * stored;
    lc_config_resident(config, card, THREADS, lc_stage_is_verbatim(&pass->after) ? 32 : 80);
    return lc_config_tiles(config, LC_DIV_UP(p->words, THREADS), 1, THREADS, err);
}

/* If nothing follows in the pass, a chunk is made as it is to lie in memory. */
static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_forest_params *p = worker->params;
    lc_forest forest = lc_forest_at(lc_load_source(worker->input->loads).address, p);
    bool is_final = lc_stage_is_verbatim(&worker->pass->after);
    const lc_forest_loops *loops = LC_BEST(lc_forest_loops);
    lc_paint_loop *paint = p->is_numbered ? loops->paint_labels
                           : is_final     ? loops->paint_bytes
                                          : loops->paint_floats;
    int size = lc_stored_bytes(worker->pass);
    unsigned *chunk = lc_plane(worker, 0);
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            paint(&forest, y * p->across + x / 32, LC_DIV_UP(n, 32), chunk);
            uint8_t *out = lc_result_pixel(worker, x, y);
            if (!is_final)
                lc_store_planes(worker, x, y, n, 0);
            else if (lc_gains_by_streaming(out, (size_t)p->width * p->height * size))
                lc_stream(out, (const uint8_t *)chunk, (size_t)n * size);
            else
                memcpy(out, chunk, (size_t)n * size);
        }
    }
    lc_finish_streaming();
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_row_tiling(pass);
    return (lc_tiling){tiling.width, tiling.height, 1, LC_CHUNK + 32};
}

const lc_skeleton lc_skeleton_paint = {
    .reads_stored_input = true,
    .cuda = &(const lc_cuda_skeleton){"objects/paint", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
