#include "geometry/pad.h"
#include "skeletons/parts.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_margin *margin = task->params;
    return (lc_rect){result.x - margin->left, result.y - margin->top, result.width, result.height};
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    LC_TRY(lc_configure_point(pass, card, config, err));
    lc_config_set(config, "BORDER", lc_pass_last_task(pass)->border.mode);
    return LC_OK;
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_row_tiling(pass);
    return (lc_tiling){tiling.width, tiling.height, LC_MAX_CHANNELS, LC_CHUNK};
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_margin *margin = worker->params;
    int dx = lc_shift_x(&worker->step) - margin->left, dy = lc_shift_y(&worker->step) - margin->top;
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            lc_read_planes(worker, x + dx, y + dy, n, 0);
            lc_store_planes(worker, x, y, n, 0);
        }
    }
}

const lc_skeleton lc_skeleton_pad = {
    .reads_unaligned = true,
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/pad", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
