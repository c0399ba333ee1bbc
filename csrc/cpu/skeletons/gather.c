/* The twin of gather.cuh. It takes one tap at a time for a whole run of result pixels. */
#include "cpu/job.h"
#include "cpu/warp.h"

enum { TAP = 0, ROW = LC_MAX_CHANNELS, TOTAL = 2 * LC_MAX_CHANNELS, PLANES = 3 * LC_MAX_CHANNELS };

static lc_division divide(const lc_pass *pass)
{
    (void)pass;
    return (lc_division){LC_WARP_RUN, LC_WARP_RUN, PLANES, LC_WARP_RUN};
}

static void read_tap(const lc_worker *worker, const lc_axis_taps taps[2], int i, int j, int n)
{
    const void *const *values =
        lc_frame_run_at(worker->before, taps[0].index[i], taps[1].index[j], n);
    for (int c = 0; c < worker->channels; c++) {
        const lc_word *in = values[c], border = worker->skeleton->border.value[c];
        lc_word *restrict out = lc_plane(worker, TAP + c);
        for (int k = 0; k < n; k++) {
            lc_word value = in[k];
            out[k] = taps[0].outside[i][k] | taps[1].outside[j][k] ? border : value;
        }
    }
}

static void clear(const lc_worker *worker, int first_plane)
{
    memset(lc_plane(worker, first_plane), 0, worker->channels * worker->stride * sizeof(lc_word));
}

static void add(const lc_worker *worker, int to, const float *weights, int from, int n)
{
    for (int c = 0; c < worker->channels; c++)
        LC_BEST(lc_warp_loops)
            ->add(lc_plane(worker, to + c), weights, lc_plane(worker, from + c), n);
}

/* Returns the first plane of the result. */
static int sample(const lc_worker *worker, const lc_axis_taps taps[2], int n)
{
    int count = worker->skeleton->gather.taps;
    if (count == 1) {
        read_tap(worker, taps, 0, 0, n);
        return TAP;
    }
    clear(worker, TOTAL);
    for (int j = 0; j < count; j++) {
        clear(worker, ROW);
        for (int i = 0; i < count; i++) {
            read_tap(worker, taps, i, j, n);
            add(worker, ROW, taps[0].weight[i], TAP, n);
        }
        add(worker, TOTAL, taps[1].weight[j], ROW, n);
    }
    return TOTAL;
}

static void run(const lc_worker *worker, lc_patch patch)
{
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        lc_axis_taps taps[2];
        for (int axis = 0; axis < 2; axis++) {
            lc_source table = lc_table_source(worker->pass, axis);
            const float *given =
                table.address ? (const float *)(table.address + y * table.pitch) + patch.x : NULL;
            LC_BEST(lc_warp_loops)
                ->find_taps(&taps[axis], worker->skeleton, axis, given, patch.x, y, patch.width);
        }
        lc_finish_planes(worker, patch.x, y, patch.width, sample(worker, taps, patch.width));
    }
}

const lc_cpu_skeleton lc_cpu_gather = {divide, run};
