/* The CPU version of gather.cuh. It takes one tap at a time for a whole run of result pixels. */
#include "cpu/job.h"
#include "cpu/warp.h"

enum { TAP = 0, ROW = LC_MAX_CHANNELS, TOTAL = 2 * LC_MAX_CHANNELS, PLANES = 3 * LC_MAX_CHANNELS };

static lc_tiling choose_tiling(const lc_pass *pass)
{
    (void)pass;
    return (lc_tiling){LC_WARP_RUN, LC_WARP_RUN, PLANES, LC_WARP_RUN};
}

static void read_tap(const lc_worker *worker, const lc_axis_taps taps[2], int i, int j, int n)
{
    const void *const *values =
        lc_interpret_at(worker->before, taps[0].index[i], taps[1].index[j], n);
    for (int c = 0; c < worker->channels; c++) {
        const lc_word *in = values[c], border = worker->step.border.value[c];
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

/* Samples a run of n pixels, and returns the index of the first plane that holds them. */
static int sample(const lc_worker *worker, const lc_axis_taps taps[2], int n)
{
    int count = ((const lc_gather *)worker->params)->sampling.taps;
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

static void run(const lc_worker *worker, lc_rect tile)
{
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        lc_axis_taps taps[2];
        for (int axis = 0; axis < 2; axis++) {
            lc_source image = worker->step.images[axis];
            const float *coordinates =
                image.address ? (const float *)(image.address + y * image.pitch) + tile.x : NULL;
            LC_BEST(lc_warp_loops)
                ->find_taps(&taps[axis], &worker->step, worker->params, axis, coordinates, tile.x,
                            y, tile.width);
        }
        lc_store_planes(worker, tile.x, y, tile.width, sample(worker, taps, tile.width));
    }
}

const lc_cpu_skeleton lc_cpu_gather = {choose_tiling, run};
