/* What the rank skeletons share on the CPU. Each scratch plane holds one packed row. */
#ifndef LC_SKELETONS_RANK_CPU_H
#define LC_SKELETONS_RANK_CPU_H

#include "cpu/packed_rows.h"
#include "cpu/rank.h"
#include "skeletons/rank/rank.h"

/* Tiles of up to `row_bytes` x `height`, with `planes` that each have room for a row of one and
 * `margin` more pixels. A small image gets narrower tiles, so that all threads have some. */
static inline lc_tiling lc_rank_tiling(const lc_pass *pass, int row_bytes, int height, int planes,
                                       int margin)
{
    enum { ENOUGH_TILES = 48, FEWEST_BYTES = 512 };
    int size = LC_MAX(lc_rank_pixel_size(pass), (int)lc_pixel_size(lc_pass_last_task(pass)->shape));
    int64_t bytes = (int64_t)pass->after.width * size * LC_DIV_UP(pass->after.height, height);
    while (row_bytes / 2 >= LC_MAX(FEWEST_BYTES, margin * size) && bytes < ENOUGH_TILES * row_bytes)
        row_bytes /= 2;
    int width = LC_MIN(LC_ROUND_UP(row_bytes / size, 32), pass->after.width);
    return (lc_tiling){width, height, planes, LC_DIV_UP((width + margin) * size, 4)};
}

static inline lc_extreme_loop *lc_extreme_loop_of(const lc_worker *worker)
{
    const lc_rank_window *window = worker->params;
    return LC_BEST(lc_rank_loops)->extreme[worker->input->type][window->rank];
}

/* Makes n extremes along a row, which has a window's width less one more pixels. It works in the
 * scratch planes `first_plane` and the next; `row` may be the second of those. */
void lc_extremes_along_row(const lc_packed_rows *rows, uint8_t *out, const uint8_t *row, int n,
                           int first_plane);

#endif
