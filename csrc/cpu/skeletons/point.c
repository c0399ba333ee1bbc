/* Passes in which each pixel comes from one place. */
#include "cpu/job.h"

static void run_point(const lc_worker *worker, lc_patch patch)
{
    for (int y = patch.y; y < patch.y + patch.height; y++)
        lc_finish(worker, patch.x, y, patch.width, NULL);
}

const lc_cpu_skeleton lc_cpu_point = {lc_divide_by_rows, run_point};

static lc_division divide_pad(const lc_pass *pass)
{
    lc_division division = lc_divide_by_rows(pass);
    return (lc_division){division.width, division.height, LC_MAX_CHANNELS, LC_TILE};
}

static void run_pad(const lc_worker *worker, lc_patch patch)
{
    lc_pad pad = worker->skeleton->pad;
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        for (int x = patch.x; x < patch.x + patch.width; x += LC_TILE) {
            int n = LC_MIN(patch.x + patch.width - x, LC_TILE);
            lc_read_planes(worker, x - pad.left, y - pad.top, n, 0);
            lc_finish_planes(worker, x, y, n, 0);
        }
    }
}

const lc_cpu_skeleton lc_cpu_pad = {divide_pad, run_pad};
