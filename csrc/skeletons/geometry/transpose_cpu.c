/* The CPU version of transpose.cuh. A square tile of the input is copied to the scratch as it would
 * be stored, and is turned from there a few columns at a time. The image's own rows are often a
 * multiple of 4 KiB apart, and then a column of them would all fall in one set of the cache. */
#include "cpu/prefetch.h"
#include "cpu/transpose.h"

enum { SIDE = 128, COLUMNS = LC_TRANSPOSE_COLUMNS, AHEAD = 8 /* rows to prefetch */ };

static int pixel_size(const lc_stage *stage)
{
    return stage->expr.output_count * lc_types[stage->type].size;
}

/* The scratch has a plane for each channel, then COLUMNS turned rows, and then the tile. */
static lc_tiling choose_tiling(const lc_pass *pass)
{
    int words = LC_MAX(SIDE * pixel_size(lc_pass_before(pass)) / 4, SIDE);
    return (lc_tiling){SIDE, SIDE, LC_MAX_CHANNELS + COLUMNS + LC_MIN(SIDE, pass->after.width),
                       words};
}

/* Runs the last stage on a turned row, and stores it. */
static void store_row(const lc_worker *worker, const void *row, int x, int y, int n)
{
    void *planes[LC_MAX_CHANNELS];
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        planes[c] = lc_plane(worker, c);
    worker->loops->load[worker->input->type][worker->channels - 1](planes, row, 1, n);
    lc_store_planes(worker, x, y, n, 0);
}

static void run(const lc_worker *worker, lc_rect tile)
{
    int size = pixel_size(worker->input);
    ptrdiff_t pitch = (ptrdiff_t)(worker->stride * sizeof(lc_word));
    uint8_t *turned = lc_plane(worker, LC_MAX_CHANNELS), *copy = turned + COLUMNS * pitch;
    lc_prefetched input = lc_prefetched_by(worker->input);
    for (int x = 0; x < tile.width; x++) {
        if (x + AHEAD < tile.width)
            lc_prefetch_input(&input, (lc_rect){tile.y, tile.x + x + AHEAD, tile.height, 1});
        lc_interpret_into(worker->before, tile.y, tile.x + x, tile.height, copy + x * pitch);
    }

    bool is_verbatim = lc_stage_is_verbatim(&worker->pass->after);
    for (int y = 0; y < tile.height; y += COLUMNS) {
        int rows = LC_MIN(COLUMNS, tile.height - y);
        bool is_direct = is_verbatim && rows == COLUMNS;
        for (int k = y + AHEAD; k < LC_MIN(y + AHEAD + COLUMNS, tile.height); k++)
            lc_prefetch_result(worker, tile.x, tile.y + k, tile.width);
        LC_BEST(lc_transpose_loops)
            ->columns_to_rows(is_direct ? lc_result_pixel(worker, tile.x, tile.y + y) : turned,
                              is_direct ? (ptrdiff_t)worker->target.pitch : pitch, copy + y * size,
                              pitch, size, tile.width);
        for (int k = 0; !is_direct && k < rows; k++)
            store_row(worker, turned + k * pitch, tile.x, tile.y + y + k, tile.width);
    }
}

const lc_cpu_skeleton lc_cpu_transpose = {choose_tiling, run};
