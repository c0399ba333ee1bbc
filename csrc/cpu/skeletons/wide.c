/* The twins of columns.cuh and rows.cuh. Each channel of a result row has two planes, which is room
 * for doubles. */
#include "cpu/lines.h"

static void finish_totals(const lc_worker *worker, lc_patch patch, int y, int first_plane)
{
    const void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < worker->channels; c++) {
        lc_word *total = lc_plane(worker, first_plane + 2 * c);
        for (int i = 0; worker->skeleton->filter.combine == LC_DOUBLE_SUM && i < patch.width; i++) {
            double wide;
            memcpy(&wide, total + 2 * i, sizeof wide);
            total[i] = lc_bits((float)wide);
        }
        planes[c] = total;
    }
    lc_finish(worker, patch.x, y, patch.width, planes);
}

/* Enough for a group's rows to be there for the next, unless they are very many. */
static int column_slots(const lc_pass *pass)
{
    return LC_MIN(2 * pass->core->skeleton->filter.y_radius + LC_TAP_GROUP, LC_MAX_LINES);
}

static lc_division divide_columns(const lc_pass *pass)
{
    int slots = column_slots(pass), width = LC_MIN(LC_TILE / 2, pass->after.width);
    int height = LC_ROUND_UP(8 * slots * (int64_t)pass->after.height / pass->before.height + 1,
                             LC_TAP_GROUP);
    return (lc_division){width, LC_MIN(height, 1024),
                         (slots + 2 * LC_TAP_GROUP) * pass->before.expr.output_count, width};
}

/* Takes input rows `from` to `to` into a group's totals. It goes a block of columns at a time, so
 * that each row is still in the L1 cache for the next total. */
static void take_rows(lc_lines *lines, const lc_reach *reach, const float *table, int from, int to)
{
    const lc_worker *worker = lines->worker;
    int combine = worker->skeleton->filter.combine, channels = worker->channels;
    const lc_word *rows[LC_MAX_LINES];
    int count = to - from;
    for (int j = 0; j < count; j++)
        rows[j] = lc_line(lines, from + j, 0);
    const float *weights = table + reach->weights + (from - reach->first) * LC_TAP_GROUP;
    for (int c = 0; c < channels; c++) {
        for (int x = 0; x < lines->n; x += 2 * LC_BLOCK) {
            for (int m = 0; m < LC_TAP_GROUP; m++) {
                lc_word *total = lc_plane(worker, (lines->slots + 2 * m) * channels + 2 * c);
                lc_taps taps;
                lc_taps_begin(&taps, combine, total + (combine == LC_DOUBLE_SUM ? 2 * x : x),
                              from == reach->first, LC_MIN(2 * LC_BLOCK, lines->n - x));
                for (int j = 0; j < count; j++)
                    lc_tap(&taps, rows[j] + c * worker->stride + x, weights[j * LC_TAP_GROUP + m]);
                lc_taps_end(&taps);
            }
        }
    }
}

static void run_columns(const lc_worker *worker, lc_patch patch)
{
    const void *table = lc_table_words(worker);
    lc_lines lines;
    lc_lines_begin(&lines, worker, patch.x, patch.width, column_slots(worker->pass));
    for (int top = patch.y; top < patch.y + patch.height; top += LC_TAP_GROUP) {
        const lc_reach *reach = (const lc_reach *)table + top / LC_TAP_GROUP;
        for (int from = reach->first; from < reach->end; from += lines.slots)
            take_rows(&lines, reach, table, from, LC_MIN(from + lines.slots, reach->end));
        for (int m = 0; m < LC_MIN(LC_TAP_GROUP, patch.y + patch.height - top); m++)
            finish_totals(worker, patch, top + m, (lines.slots + 2 * m) * worker->channels);
    }
}

const lc_cpu_skeleton lc_cpu_columns = {divide_columns, run_columns};

static int row_slots(const lc_filter *filter)
{
    int rows = 2 * filter->y_radius + 1;
    return rows <= LC_MAX_LINES ? rows : 1;
}

static lc_division divide_rows(const lc_pass *pass)
{
    const lc_filter *filter = &pass->core->skeleton->filter;
    int slots = row_slots(filter), width = LC_MIN(2 * LC_TILE, pass->after.width);
    return (lc_division){width, 32, (slots + 2) * pass->before.expr.output_count,
                         width + 2 * filter->x_radius};
}

static void run_rows(const lc_worker *worker, lc_patch patch)
{
    const lc_filter *filter = &worker->skeleton->filter;
    const float *table = lc_table_words(worker);
    int across = 2 * filter->x_radius + 1, padded = LC_ROUND_UP(across, LC_TAP_GROUP);
    lc_lines lines;
    lc_lines_begin(&lines, worker, patch.x - filter->x_radius, patch.width + across - 1,
                   row_slots(filter));
    int out = lines.slots * worker->channels;
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        for (int j = 0; j <= 2 * filter->y_radius; j++) {
            for (int c = 0; c < worker->channels; c++) {
                const lc_word *row = lc_line(&lines, y - filter->y_radius + j, c);
                lc_taps taps;
                lc_taps_begin(&taps, filter->combine, lc_plane(worker, out + 2 * c), j == 0,
                              patch.width);
                for (int i = 0; i < across; i++)
                    lc_tap(&taps, row + i, table[j * padded + i]);
                lc_taps_end(&taps);
            }
        }
        finish_totals(worker, patch, y, out);
    }
}

const lc_cpu_skeleton lc_cpu_rows = {divide_rows, run_rows};
