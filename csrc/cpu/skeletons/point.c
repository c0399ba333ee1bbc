/* Passes in which each pixel comes from one place. */
#include "cpu/job.h"

static void run_point(const lc_worker *worker, lc_patch patch)
{
    for (int y = patch.y; y < patch.y + patch.height; y++)
        lc_finish(worker, patch.x, y, patch.width, NULL);
}

const lc_cpu_skeleton lc_cpu_point = {lc_divide_by_rows, run_point};

static void run_pad(const lc_worker *worker, lc_patch patch)
{
    const lc_skeleton *skeleton = worker->skeleton;
    uint32_t tiles[LC_MAX_CHANNELS][LC_TILE];
    void *planes[] = {tiles[0], tiles[1], tiles[2], tiles[3]};
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        for (int x = patch.x; x < patch.x + patch.width; x += LC_TILE) {
            int n = LC_MIN(patch.x + patch.width - x, LC_TILE);
            lc_frame_bordered(worker->before, &skeleton->border, x - skeleton->pad.left,
                              y - skeleton->pad.top, n, planes);
            lc_finish(worker, x, y, n, (const void *const *)planes);
        }
    }
}

const lc_cpu_skeleton lc_cpu_pad = {lc_divide_by_rows, run_pad};
