/* The CPU version of resample.cuh. Its scratch memory holds these rows, each with a plane
 * for each channel:
 *
 *     0         the line buffer of input rows
 *     TOTALS    when shrinking, the result rows that are being added up
 *     WAITING   rows that are filtered vertically, and wait to be filtered horizontally
 *     DONE      those rows after the horizontal filter
 *     PLANES    working memory for the horizontal filter */
#include "cpu/lines.h"
#include "skeletons/geometry/resample.h"

enum {
    SLOTS = 8,
    TOTALS = SLOTS,
    WAITING = TOTALS + 8,
    DONE = WAITING + LC_ROWS_AT_ONCE,
    PLANES = DONE + LC_ROWS_AT_ONCE
};

typedef struct {
    const lc_worker *worker;
    const lc_resample *params;
    const lc_tap_range *ranges;
    const float *table;
    lc_rect tile;
    lc_across across;
    lc_line_buffer lines;
    int stride; /* words from one row's weights to the next */
} tile_state;

static lc_tiling choose_tiling(const lc_pass *pass)
{
    const lc_resample *params = lc_pass_params(pass);
    int channels = lc_pass_before(pass)->expr.output_count;
    return (lc_tiling){params->tile, 4 * LC_ROWS_AT_ONCE, PLANES * channels + LC_ROWS_AT_ONCE,
                       LC_MAX(params->tile, LC_RESAMPLE_SPAN(channels))};
}

static void *plane(const tile_state *t, int row, int c)
{
    return lc_plane(t->worker, row * t->worker->channels + c);
}

static void *waiting(const tile_state *t, int y, int c)
{
    return plane(t, WAITING + (y - t->tile.y) % LC_ROWS_AT_ONCE, c);
}

/* Called when row y has been filtered vertically. Once LC_ROWS_AT_ONCE rows are waiting, or the
 * tile ends, filters them horizontally and stores them. */
static void row_is_ready(const tile_state *t, int y)
{
    const lc_worker *worker = t->worker;
    int rows = (y - t->tile.y) % LC_ROWS_AT_ONCE + 1, channels = worker->channels;
    if (rows < LC_ROWS_AT_ONCE && y + 1 < t->tile.y + t->tile.height)
        return;
    for (int c = 0; c < channels; c++)
        LC_BEST(lc_filters)
            ->across(plane(t, DONE, c), plane(t, WAITING, c), channels * worker->stride, &t->across,
                     plane(t, PLANES, 0));
    for (int i = 0; i < rows; i++)
        lc_store_planes(worker, t->tile.x, y + 1 - rows + i, t->tile.width, (DONE + i) * channels);
}

/* Adds `count` input rows from `first` into a total; their weights are `stride` apart. */
static void take_rows(tile_state *t, void *total, bool fresh, int c, int first, int count,
                      const float *weights, int stride)
{
    lc_tap_queue taps;
    lc_tap_queue_init(&taps, LC_SUM, total, fresh, t->lines.n);
    for (int i = 0; i < count; i++)
        lc_queue_tap(&taps, lc_line(&t->lines, first + i, c), weights[i * stride]);
    lc_flush_taps(&taps);
}

static void shrink(tile_state *t)
{
    const lc_tap_range *start = &t->ranges[t->tile.y];
    int held_rows = t->params->held_rows, bottom = t->tile.y + t->tile.height,
        channels = t->worker->channels;
    size_t bytes = t->lines.n * sizeof(float);
    memset(plane(t, TOTALS, 0), 0, held_rows * channels * t->worker->stride * sizeof(float));
    for (int y = start->oldest, row = start->first; y < bottom; y++) {
        for (int count; (count = LC_MIN(t->ranges[y].end - row, SLOTS)) > 0; row += count) {
            const float *weights = t->table + start->weights + (row - start->first) * t->stride;
            for (int c = 0; c < channels; c++)
                for (int k = LC_MAX(t->tile.y - y, 0); k < held_rows && y + k < bottom; k++)
                    take_rows(t, plane(t, TOTALS + (y + k) % held_rows, c), false, c, row, count,
                              weights + (y + k) % held_rows, t->stride);
        }
        for (int c = 0; y >= t->tile.y && c < channels; c++) {
            memcpy(waiting(t, y, c), plane(t, TOTALS + y % held_rows, c), bytes);
            memset(plane(t, TOTALS + y % held_rows, c), 0, bytes);
        }
        if (y >= t->tile.y)
            row_is_ready(t, y);
    }
}

static void enlarge(tile_state *t)
{
    for (int y = t->tile.y; y < t->tile.y + t->tile.height; y++) {
        lc_tap_range range = t->ranges[y];
        for (int c = 0; c < t->worker->channels; c++)
            take_rows(t, waiting(t, y, c), true, c, range.first, range.end - range.first,
                      t->table + range.weights, 1);
        row_is_ready(t, y);
    }
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_resample *params = worker->params;
    const void *table = lc_table_words(worker);
    const int *starts = (const int *)table + params->starts + tile.x;
    tile_state t = {worker, params, table,
                    table,  tile,   .stride = LC_ROUND_UP(params->held_rows, 4)};
    t.across = (lc_across){.starts = starts,
                           .weights = t.table + params->across + 4 * tile.x,
                           .origin = starts[0],
                           .span = starts[tile.width - 1] + 4 * params->groups - starts[0],
                           .groups = params->groups,
                           .stride = 4 * worker->target.width,
                           .n = tile.width};
    lc_line_buffer_init(&t.lines, worker, t.across.origin, t.across.span, SLOTS);
    (params->shrinks ? shrink : enlarge)(&t);
}

const lc_cpu_skeleton lc_cpu_resample = {choose_tiling, run};
