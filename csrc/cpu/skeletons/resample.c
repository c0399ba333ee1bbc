/* The twin of resample.cuh. Each channel has a plane for each of: the input's last rows, the live
 * totals, the rows that wait to be filtered along, and their results. */
#include "cpu/lines.h"

enum {
    SLOTS = 8,
    LIVE = SLOTS,
    WAITING = LIVE + 8,
    DONE = WAITING + LC_ABREAST,
    PLANES = DONE + LC_ABREAST
};

typedef struct {
    const lc_worker *worker;
    const lc_resample *plan;
    const lc_reach *reaches;
    const float *table;
    lc_patch patch;
    lc_across across;
    lc_lines lines;
    int stride; /* words from one row's weights to the next */
} tile;

static lc_division divide(const lc_pass *pass)
{
    const lc_resample *plan = &pass->core->skeleton->resample;
    int channels = pass->before.expr.output_count;
    return (lc_division){plan->tile, 4 * LC_ABREAST, PLANES * channels + LC_ABREAST,
                         LC_MAX(plan->tile, LC_RESAMPLE_SPAN(channels))};
}

static void *plane(const tile *t, int row, int c)
{
    return lc_plane(t->worker, row * t->worker->channels + c);
}

static void *waiting(const tile *t, int y, int c)
{
    return plane(t, WAITING + (y - t->patch.y) % LC_ABREAST, c);
}

/* Called when row y has been filtered down; finishes the waiting rows once there are enough. */
static void emit(const tile *t, int y)
{
    const lc_worker *worker = t->worker;
    int rows = (y - t->patch.y) % LC_ABREAST + 1, channels = worker->channels;
    if (rows < LC_ABREAST && y + 1 < t->patch.y + t->patch.height)
        return;
    for (int c = 0; c < channels; c++)
        LC_BEST(lc_filters)
            ->across(plane(t, DONE, c), plane(t, WAITING, c), channels * worker->stride, &t->across,
                     plane(t, PLANES, 0));
    for (int i = 0; i < rows; i++)
        lc_finish_planes(worker, t->patch.x, y + 1 - rows + i, t->patch.width,
                         (DONE + i) * channels);
}

/* Adds `count` input rows from `first` into a total; their weights are `step` apart. */
static void take_rows(tile *t, void *total, bool fresh, int c, int first, int count,
                      const float *weights, int step)
{
    lc_taps taps;
    lc_taps_begin(&taps, LC_SUM, total, fresh, t->lines.n);
    for (int i = 0; i < count; i++)
        lc_tap(&taps, lc_line(&t->lines, first + i, c), weights[i * step]);
    lc_taps_end(&taps);
}

static void shrink(tile *t)
{
    const lc_reach *start = &t->reaches[t->patch.y];
    int live = t->plan->live, bottom = t->patch.y + t->patch.height, channels = t->worker->channels;
    size_t bytes = t->lines.n * sizeof(float);
    memset(plane(t, LIVE, 0), 0, live * channels * t->worker->stride * sizeof(float));
    for (int y = start->oldest, row = start->first; y < bottom; y++) {
        for (int count; (count = LC_MIN(t->reaches[y].end - row, SLOTS)) > 0; row += count) {
            const float *weights = t->table + start->weights + (row - start->first) * t->stride;
            for (int c = 0; c < channels; c++)
                for (int k = LC_MAX(t->patch.y - y, 0); k < live && y + k < bottom; k++)
                    take_rows(t, plane(t, LIVE + (y + k) % live, c), false, c, row, count,
                              weights + (y + k) % live, t->stride);
        }
        for (int c = 0; y >= t->patch.y && c < channels; c++) {
            memcpy(waiting(t, y, c), plane(t, LIVE + y % live, c), bytes);
            memset(plane(t, LIVE + y % live, c), 0, bytes);
        }
        if (y >= t->patch.y)
            emit(t, y);
    }
}

static void enlarge(tile *t)
{
    for (int y = t->patch.y; y < t->patch.y + t->patch.height; y++) {
        lc_reach reach = t->reaches[y];
        for (int c = 0; c < t->worker->channels; c++)
            take_rows(t, waiting(t, y, c), true, c, reach.first, reach.end - reach.first,
                      t->table + reach.weights, 1);
        emit(t, y);
    }
}

static void run(const lc_worker *worker, lc_patch patch)
{
    const lc_resample *plan = &worker->skeleton->resample;
    const void *table = lc_table_words(worker);
    const int *starts = (const int *)table + plan->starts + patch.x;
    tile t = {worker, plan, table, table, patch, .stride = LC_ROUND_UP(plan->live, 4)};
    t.across = (lc_across){.starts = starts,
                           .weights = t.table + plan->across + 4 * patch.x,
                           .origin = starts[0],
                           .span = starts[patch.width - 1] + 4 * plan->groups - starts[0],
                           .groups = plan->groups,
                           .stride = 4 * worker->target.width,
                           .n = patch.width};
    lc_lines_begin(&t.lines, worker, t.across.origin, t.across.span, SLOTS);
    (plan->shrinks ? shrink : enlarge)(&t);
}

const lc_cpu_skeleton lc_cpu_resample = {divide, run};
