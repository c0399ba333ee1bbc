/* The CPU version of the u8 blurs and resizes. */
#include "skeletons/fixed/separable.h"

/* The taps of one result pixel along one axis. */
typedef struct {
    int first, count;
    const int16_t *weights;
} taps;

static taps taps_of(const lc_worker *worker, int is_down, int index, int c)
{
    const lc_separable *params = worker->params;
    if (params->is_resize) {
        const lc_fixed_axis *axis = is_down ? &params->down : &params->across;
        const int *table = (const int *)worker->step.table;
        return (taps){table[axis->starts + index], axis->taps,
                      (const int16_t *)(table + axis->weights) + (size_t)index * axis->taps};
    }
    const int16_t *weights = lc_pass_last_task(worker->pass)->table_source;
    int count = 2 * params->radius + 1, filter = params->filters > 1 ? c : 0;
    int shift = is_down ? lc_shift_y(&worker->step) : lc_shift_x(&worker->step);
    return (taps){index + shift - params->radius, count, weights + (2 * filter + is_down) * count};
}

lc_tiling lc_separable_tiling(const lc_pass *pass)
{
    const lc_separable *params = lc_pass_params(pass);
    return (lc_tiling){16, 16, 8, params->across.steps * LC_FIXED_STEP + 64};
}

void lc_separable_run(const lc_worker *worker, lc_rect tile)
{
    const lc_separable *params = worker->params;
    unsigned sums[16][4][16] = {0};
    taps left = taps_of(worker, 0, tile.x, 0),
         right = taps_of(worker, 0, tile.x + tile.width - 1, 0);
    taps top = taps_of(worker, 1, tile.y, 0),
         bottom = taps_of(worker, 1, tile.y + tile.height - 1, 0);
    for (int row = top.first; row < bottom.first + bottom.count; row++) {
        lc_read_planes(worker, left.first, row, right.first + right.count - left.first, 0);
        for (int c = 0; c < worker->channels; c++) {
            int shift = params->channel[params->filters > 1 ? c : 0].shift;
            for (int x = 0; x < tile.width; x++) {
                taps across = taps_of(worker, 0, tile.x + x, c);
                const float *samples = (float *)lc_plane(worker, c) + across.first - left.first;
                int total = 1 << shift >> 1;
                for (int i = 0; i < across.count; i++)
                    total += across.weights[i] * (int)samples[i];
                for (int y = 0; y < tile.height; y++) {
                    taps down = taps_of(worker, 1, tile.y + y, c);
                    if (row >= down.first && row < down.first + down.count)
                        sums[y][c][x] += down.weights[row - down.first] * (total >> shift);
                }
            }
        }
    }
    for (int y = 0; y < tile.height; y++) {
        if (params->sharpens)
            lc_read_planes(worker, tile.x + lc_shift_x(&worker->step),
                           tile.y + y + lc_shift_y(&worker->step), tile.width, 0);
        for (int c = 0; c < worker->channels; c++) {
            lc_fixed_channel channel = params->channel[params->filters > 1 ? c : 0];
            float *plane = lc_plane(worker, c);
            for (int x = 0; x < tile.width; x++)
                plane[x] = lc_saturate_u8(
                    fmaf((float)(int)sums[y][c][x], channel.scale, channel.keep * plane[x]));
        }
        lc_store_planes(worker, tile.x, tile.y + y, tile.width, 0);
    }
}
