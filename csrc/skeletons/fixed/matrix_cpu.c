/* A matrix of integer weights on the CPU. The scratch planes are a ring with a row of pairs (see
 * cpu/matrix.h) for each row of the matrix, and then a row of bytes. */
#include "cpu/matrix.h"
#include "cpu/packed_rows.h"
#include "skeletons/fixed/matrix.h"
#include "skeletons/parts.h"

static lc_tiling choose_tiling(const lc_pass *pass)
{
    enum { SAMPLES_ACROSS = 3072, RING_WORDS = 128 << 10 }; /* the ring stays in the L2 cache */
    const lc_window *window = lc_pass_params(pass);
    int channels = lc_pass_before(pass)->expr.output_count, rows = 2 * window->y_radius + 1;
    int samples = LC_MIN(SAMPLES_ACROSS, RING_WORDS / rows);
    int width = LC_MIN(LC_ROUND_UP(samples / channels, LC_LOOP_WIDTH), pass->after.width);
    return (lc_tiling){width, 64, rows + 1, (width + 2 * window->x_radius) * channels};
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_fixed_matrix *matrix = worker->params;
    const int16_t *weights = lc_pass_last_task(worker->pass)->table_source;
    const lc_matrix_loops *loops = LC_BEST(lc_matrix_loops);
    int channels = worker->channels, height = 2 * matrix->window.y_radius + 1;
    int left = tile.x + lc_shift_x(&worker->step) - matrix->window.x_radius;
    int top = tile.y + lc_shift_y(&worker->step) - matrix->window.y_radius;
    int across = tile.width + 2 * matrix->window.x_radius;
    lc_packed_rows packed = lc_packed_rows_of(worker);
    uint8_t *buffer = lc_plane(worker, height);
    for (int j = 0; j < tile.height + height - 1; j++) {
        const uint8_t *samples = lc_read_packed(&packed, left, top + j, across, buffer);
        loops->make_pairs(lc_plane(worker, j % height), samples, channels, across * channels);
        int y = tile.y + j - (height - 1);
        if (y < tile.y)
            continue;
        lc_pair_rows rows = {worker->scratch, worker->stride, (j + 1) % height, channels};
        uint8_t *results = lc_place_for_result(&packed, tile.x, y, buffer);
        loops->sum(results, &rows, matrix, weights, tile.width * channels);
        lc_store_packed(&packed, tile.x, y, tile.width, results);
    }
}

const lc_cpu_skeleton lc_cpu_matrix = {choose_tiling, run};
