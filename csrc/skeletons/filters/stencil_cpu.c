/* The CPU version of stencil.cuh, stencil_pair.cuh and tiled_sums.cuh: filters whose window is a
 * few whole rows. Each channel of a step has a scratch plane for each row in its line buffer, one
 * for its result, and LC_SUMS_AT_ONCE for sums down the columns. */
#include "skeletons/filters/filters.h"

enum {
    MAX_SIDE = 2 * LC_TILED_SUMS_RADIUS + 1,
    MAX_SLOTS = MAX_SIDE + LC_SUMS_AT_ONCE - 1,
    CACHED_WORDS = 128 << 10, /* of scratch planes, to stay in a core's L2 cache */
};

static bool is_separable_sum(const lc_stencil *stencil)
{
    return stencil->window.combine == LC_SUM && stencil->form == LC_SEPARABLE;
}

/* The input rows that a step holds at once. */
static int slots_for(const lc_stencil *stencil)
{
    return 2 * stencil->window.y_radius + (is_separable_sum(stencil) ? LC_SUMS_AT_ONCE : 1);
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    int rows = 0, planes = 0, margin = 0;
    for (const lc_step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        const lc_window *window = step->task->params;
        int channels = step->before.expr.output_count;
        rows += 2 * window->y_radius;
        planes = LC_MAX(planes, (slots_for(step->task->params) + 1 + LC_SUMS_AT_ONCE) * channels);
        margin += 2 * window->x_radius;
    }
    int width = planes * 2 * LC_CHUNK <= CACHED_WORDS ? 2 * LC_CHUNK : LC_CHUNK;
    width = LC_MIN(width, pass->after.width);
    return (lc_tiling){width, 64 + 4 * rows, planes, width + margin};
}

/* One step's work on a tile: it makes `n` columns of its result from `x` on, a row at a time. */
typedef struct step_state {
    int x, n;
    lc_line_buffer lines;
    /* The first channel of input rows `top` onwards, which fill the line buffer. */
    const void *rows[MAX_SLOTS];
    int top;
    bool has_rows;
    struct step_state *earlier; /* that of the step before, or NULL */
} step_state;

/* The first of the planes for channel c's sums down the columns. */
static void *column_sums(const step_state *step, int c)
{
    const lc_worker *worker = step->lines.worker;
    return lc_plane(worker, (step->lines.slots + 1) * worker->channels + c * LC_SUMS_AT_ONCE);
}

static const float *weights_of(const lc_stencil *stencil, int c)
{
    return stencil->weights + (stencil->per_channel ? c * LC_STENCIL_WEIGHTS : 0);
}

static void sum_columns(const step_state *step, int c)
{
    const lc_worker *worker = step->lines.worker;
    const lc_stencil *stencil = worker->params;
    int inset = lc_y_inset(stencil->insets, c), taps = 2 * (stencil->window.y_radius - inset) + 1;
    LC_BEST(lc_filters)
        ->sum_down(column_sums(step, c), worker->stride, step->rows + inset, c * worker->stride,
                   weights_of(stencil, c) + inset, taps, step->lines.n);
}

/* The second half of a separable filter, whose first half is in `columns`. */
static void combine_along(const lc_stencil *stencil, int c, void *out, const lc_word *columns,
                          int n)
{
    int inset = lc_x_inset(stencil->insets, c), count = 2 * (stencil->window.x_radius - inset) + 1;
    const void *taps[MAX_SIDE];
    for (int i = 0; i < count; i++)
        taps[i] = columns + inset + i;
    LC_BEST(lc_filters)
        ->combine[stencil->window.combine](out, taps, weights_of(stencil, c) + inset, count, true,
                                           n);
}

static void dense(const lc_stencil *stencil, int c, void *out, const void *const *rows, int n)
{
    int across = 2 * stencil->window.x_radius + 1, down = 2 * stencil->window.y_radius + 1;
    int x_inset = lc_x_inset(stencil->insets, c), y_inset = lc_y_inset(stencil->insets, c);
    const void *taps[LC_STENCIL_WEIGHTS];
    float weights[LC_STENCIL_WEIGHTS];
    int count = 0;
    for (int j = y_inset; j < down - y_inset; j++) {
        for (int i = x_inset; i < across - x_inset; i++) {
            taps[count] = (const lc_word *)rows[j] + i;
            weights[count++] = weights_of(stencil, c)[j * across + i];
        }
    }
    LC_BEST(lc_filters)->combine[LC_SUM](out, taps, weights, count, true, n);
}

/* Makes channel c of a result row, for any filter but a separable sum. */
static void filter_channel(const step_state *step, int c, void *out)
{
    const lc_worker *worker = step->lines.worker;
    const lc_stencil *stencil = worker->params;
    const lc_filters *loops = LC_BEST(lc_filters);
    int side = step->lines.slots, n = step->n;
    const void *rows[2 * LC_STENCIL_RADIUS + 1];
    for (int j = 0; j < side; j++)
        rows[j] = (const lc_word *)step->rows[j] + c * worker->stride;
    if (stencil->form == LC_SEPARABLE) {
        void *columns = column_sums(step, c);
        loops->combine[stencil->window.combine](columns, rows, stencil->weights, side, true,
                                                step->lines.n);
        combine_along(stencil, c, out, columns, n);
    } else if (stencil->form == LC_DENSE) {
        dense(stencil, c, out, rows, n);
    } else {
        (stencil->form == LC_MEDIAN_OF_NINE ? loops->median_of_nine : loops->sobel)(out, rows, n);
    }
}

static void filter_row(step_state *step, int y, const void **result);

/* Fills a slot with row y of a step's input, which the step before makes. */
static void read_from_earlier(step_state *step, int y, int first_plane)
{
    const lc_worker *worker = step->lines.worker;
    const lc_border *border = &worker->step.border;
    lc_earlier_row row = {.x = step->earlier->x, .channels = step->earlier->lines.worker->channels};
    filter_row(step->earlier, lc_border_index(border->mode, y, border->height), row.planes);
    void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < worker->channels; c++)
        planes[c] = lc_plane(worker, first_plane + c);
    lc_interpret_bordered(worker->before, border, &row, step->lines.x, y, step->lines.n, planes);
}

static const lc_word *input_row(step_state *step, int y)
{
    if (!step->earlier)
        return lc_line(&step->lines, y, 0);
    bool is_new;
    int first_plane = lc_line_slot(&step->lines, y, &is_new);
    if (is_new)
        read_from_earlier(step, y, first_plane);
    return lc_plane(step->lines.worker, first_plane);
}

/* Moves the step's rows down, so that they start at `top`. */
static void slide_to(step_state *step, int top)
{
    int slots = step->lines.slots;
    int kept = step->has_rows ? LC_MAX(slots - (top - step->top), 0) : 0;
    for (int j = 0; j < slots; j++)
        step->rows[j] = j < kept ? step->rows[j + slots - kept] : input_row(step, top + j);
    step->top = top;
    step->has_rows = true;
}

/* Gives a plane for each channel of row y of the step's result. y must never fall. */
static void filter_row(step_state *step, int y, const void **result)
{
    const lc_worker *worker = step->lines.worker;
    const lc_window *window = worker->params;
    int top = y + lc_shift_y(&worker->step) - window->y_radius;
    bool is_sum = is_separable_sum(worker->params);
    bool is_summed = is_sum && step->has_rows && top - step->top < LC_SUMS_AT_ONCE;
    if (!is_summed)
        slide_to(step, top);
    for (int c = 0; c < worker->channels; c++) {
        void *out = lc_plane(worker, step->lines.slots * worker->channels + c);
        result[c] = out;
        if (!is_sum) {
            filter_channel(step, c, out);
            continue;
        }
        if (!is_summed)
            sum_columns(step, c);
        const lc_word *columns = column_sums(step, c);
        combine_along(worker->params, c, out, columns + (top - step->top) * worker->stride,
                      step->n);
    }
}

static void run(const lc_worker *last, lc_rect tile)
{
    step_state steps[LC_MAX_STEPS], *step = steps;
    int x = tile.x, n = tile.width;
    for (const lc_worker *worker = last;; worker = worker->earlier, step++) {
        const lc_window *window = worker->params;
        step->x = x;
        step->n = n;
        step->has_rows = false;
        step->earlier = worker->earlier ? step + 1 : NULL;
        int first = x + lc_shift_x(&worker->step) - window->x_radius,
            end = first + n + 2 * window->x_radius;
        lc_line_buffer_init(&step->lines, worker, first, end - first, slots_for(worker->params));
        if (!worker->earlier)
            break;
        x = LC_MAX(first, 0); /* the step before makes only those that are inside the image */
        n = LC_MIN(end, worker->step.border.width) - x;
    }
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        const void *planes[LC_MAX_CHANNELS] = {NULL};
        filter_row(steps, y, planes);
        lc_store_result(last, tile.x, y, tile.width, planes);
    }
}

const lc_cpu_skeleton lc_cpu_stencil = {choose_tiling, run};
