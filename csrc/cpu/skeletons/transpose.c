#include "cpu/job.h"

enum { SIDE = 64 };

static lc_division divide(const lc_pass *pass)
{
    return (lc_division){SIDE, 4 * SIDE, (SIDE + 1) * pass->before.expr.output_count, 4 * SIDE};
}

static void run(const lc_worker *worker, lc_patch patch)
{
    int channels = worker->channels;
    for (int x = 0; x < patch.width; x++)
        lc_read_planes(worker, patch.y, patch.x + x, patch.height, (x + 1) * channels);
    for (int y = 0; y < patch.height; y++) {
        for (int c = 0; c < channels; c++) {
            lc_word *out = lc_plane(worker, c);
            const lc_word *column = (const lc_word *)lc_plane(worker, channels + c) + y;
            for (int x = 0; x < patch.width; x++)
                out[x] = column[x * channels * worker->stride];
        }
        lc_finish_planes(worker, patch.x, patch.y + y, patch.width, 0);
    }
}

const lc_cpu_skeleton lc_cpu_transpose = {divide, run};
