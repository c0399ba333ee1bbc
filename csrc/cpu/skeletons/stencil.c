/* Filters whose window is a few whole rows: the twins of stencil.cuh and median.cuh. */
#include "cpu/lines.h"

enum { MAX_SIDE = 2 * LC_STENCIL_RADIUS + 1 };

/* The planes are the rows of the window, the result's channels, and one to work in. */
static lc_division divide(const lc_pass *pass)
{
    const lc_filter *filter = &pass->core->skeleton->filter;
    int channels = pass->before.expr.output_count, rows = 2 * filter->y_radius + 1;
    int width = LC_MIN(rows * channels > 16 ? LC_TILE / 2 : LC_TILE, pass->after.width);
    return (lc_division){width, 64 + 8 * rows, (rows + 1) * channels + 1,
                         width + 2 * filter->x_radius};
}

static void separable(const lc_filter *filter, void *out, const void *const *rows, lc_word *work,
                      int n)
{
    lc_combine_loop *combine = LC_BEST(lc_filters)->combine[filter->combine];
    int side = 2 * filter->x_radius + 1;
    const void *taps[MAX_SIDE];
    for (int i = 0; i < side; i++)
        taps[i] = work + i;
    combine(work, rows, filter->weights, side, true, n + side - 1);
    combine(out, taps, filter->weights, side, true, n);
}

static void dense(const lc_filter *filter, void *out, const void *const *rows, int n)
{
    int across = 2 * filter->x_radius + 1, count = across * (2 * filter->y_radius + 1);
    const void *taps[LC_STENCIL_WEIGHTS];
    for (int i = 0; i < count; i++)
        taps[i] = (const lc_word *)rows[i / across] + i % across;
    LC_BEST(lc_filters)->combine[LC_SUM](out, taps, filter->weights, count, true, n);
}

static void filter_row(const lc_worker *worker, void *out, const void *const *rows, void *work,
                       int n)
{
    const lc_filter *filter = &worker->skeleton->filter;
    const lc_filters *loops = LC_BEST(lc_filters);
    if (worker->skeleton->kind == LC_SKELETON_MEDIAN)
        loops->median(out, rows, 2 * filter->x_radius + 1, worker->pass->before.type, n);
    else if (filter->form == LC_SEPARABLE)
        separable(filter, out, rows, work, n);
    else if (filter->form == LC_DENSE)
        dense(filter, out, rows, n);
    else
        (filter->form == LC_MEDIAN_OF_NINE ? loops->median_of_nine : loops->sobel)(out, rows, n);
}

static void run(const lc_worker *worker, lc_patch patch)
{
    const lc_filter *filter = &worker->skeleton->filter;
    int side = 2 * filter->y_radius + 1, out = side * worker->channels;
    lc_lines lines;
    lc_lines_begin(&lines, worker, patch.x - filter->x_radius, patch.width + 2 * filter->x_radius,
                   side);
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        const void *rows[MAX_SIDE] = {NULL};
        for (int j = 0; j < side; j++)
            rows[j] = lc_line(&lines, y - filter->y_radius + j, 0);
        for (int c = 0; c < worker->channels; c++) {
            filter_row(worker, lc_plane(worker, out + c), rows,
                       lc_plane(worker, out + worker->channels), patch.width);
            for (int j = 0; j < side; j++)
                rows[j] = (const lc_word *)rows[j] + worker->stride;
        }
        lc_finish_planes(worker, patch.x, y, patch.width, out);
    }
}

const lc_cpu_skeleton lc_cpu_stencil = {divide, run};
const lc_cpu_skeleton lc_cpu_median = {divide, run};
