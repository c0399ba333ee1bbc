#include "geometry/pad.h"
#include "cpu/mover.h"
#include "skeletons/parts.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_margin *margin = task->params;
    return (lc_rect){result.x - margin->left, result.y - margin->top, result.width, result.height};
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card, (void)err;
    lc_configure_runs(pass, 1, config);
    lc_config_set(config, "BORDER", lc_pass_last_task(pass)->border.mode);
    return LC_OK;
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_row_tiling(pass);
    return (lc_tiling){tiling.width, tiling.height, LC_MAX_CHANNELS, LC_CHUNK};
}

/* Stores the result's pixels `left` to `right` (exclusive) of row y, whose input is dx and dy
 * further on. This way suits any pixels. */
static void store_span(const lc_worker *worker, int left, int right, int y, int dx, int dy)
{
    for (int x = left; x < right; x += LC_CHUNK) {
        int n = LC_MIN(right - x, LC_CHUNK);
        lc_read_planes(worker, x + dx, y + dy, n, 0);
        lc_store_planes(worker, x, y, n, 0);
    }
}

/* Each row has up to three spans: margin, input and margin. The input goes straight to memory if
 * the last stage changes nothing. In a constant margin the last stage may only copy another image,
 * as it does around the overlay of a composite. */
static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_margin *margin = worker->params;
    const lc_border *border = &worker->step.border;
    int dx = lc_shift_x(&worker->step) - margin->left, dy = lc_shift_y(&worker->step) - margin->top;
    bool is_constant = border->mode == LC_CONSTANT;
    bool input_is_result = lc_stage_is_verbatim(&worker->pass->after);
    lc_mover mover;
    bool margin_moves =
        is_constant && lc_mover_init(&mover, &worker->pass->after, NULL, border->value);
    for (int y = tile.y, end = tile.x + tile.width; y < tile.y + tile.height; y++) {
        int row = lc_border_index(border->mode, y + dy, border->height);
        int first = is_constant && row != y + dy ? end : lc_iclamp(-dx, tile.x, end);
        const int edges[] = {tile.x, first, lc_iclamp(border->width - dx, first, end), end};
        for (int i = 0; i < 3; i++) {
            int x = edges[i], n = edges[i + 1] - x;
            if (n > 0 && i == 1 && input_is_result)
                lc_interpret_into(worker->before, x + dx, row, n, lc_result_pixel(worker, x, y));
            else if (n > 0 && i != 1 && margin_moves)
                lc_move(&mover, x, y, n, lc_result_pixel(worker, x, y));
            else
                store_span(worker, x, x + n, y, dx, dy);
        }
    }
}

const lc_skeleton lc_skeleton_pad = {
    .reads_unaligned = true,
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/pad", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
