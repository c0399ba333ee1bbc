/* The CPU version of stencil.cuh, stencil_pair.cuh and median.cuh: filters whose window is a few
 * whole rows. Each step's scratch planes are: one for each channel of each row of its window, one
 * for each channel of its result, and one temporary. */
#include "skeletons/filters/filters.h"

enum { MAX_SIDE = 2 * LC_STENCIL_RADIUS + 1 };

static lc_tiling choose_tiling(const lc_pass *pass)
{
    int rows = 0, planes = 0, window_planes = 0, margin = 0;
    for (const lc_step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        const lc_window *window = step->task->params;
        int channels = step->before.expr.output_count, side = 2 * window->y_radius + 1;
        rows += side;
        window_planes += side * channels;
        planes = LC_MAX(planes, (side + 1) * channels + 1);
        margin += 2 * window->x_radius;
    }
    int width = LC_MIN(window_planes > 16 ? LC_CHUNK / 2 : LC_CHUNK, pass->after.width);
    return (lc_tiling){width, 64 + 8 * rows, planes, width + margin};
}

static const float *weights_of(const lc_stencil *stencil, int c)
{
    return stencil->weights + (stencil->per_channel ? c * LC_STENCIL_WEIGHTS : 0);
}

static void separable(const lc_stencil *stencil, int c, void *out, const void *const *rows,
                      lc_word *work, int n)
{
    lc_combine_loop *combine = LC_BEST(lc_filters)->combine[stencil->window.combine];
    int side = 2 * stencil->window.x_radius + 1, inset = lc_x_inset(stencil->insets, c);
    const float *weights = weights_of(stencil, c) + inset;
    const void *taps[MAX_SIDE];
    for (int i = 0; i < side; i++)
        taps[i] = work + i;
    combine(work, rows + inset, weights, side - 2 * inset, true, n + side - 1);
    combine(out, taps + inset, weights, side - 2 * inset, true, n);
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

static void filter_channel(const lc_worker *worker, int c, void *out, const void *const *rows,
                           void *work, int n)
{
    const lc_window *window = worker->params;
    const lc_stencil *stencil = worker->params; /* not valid for a median wider than 3 */
    const lc_filters *loops = LC_BEST(lc_filters);
    if (window->combine == LC_MEDIAN && window->x_radius > 1)
        loops->median(out, rows, 2 * window->x_radius + 1, worker->input->type, n);
    else if (stencil->form == LC_SEPARABLE)
        separable(stencil, c, out, rows, work, n);
    else if (stencil->form == LC_DENSE)
        dense(stencil, c, out, rows, n);
    else
        (stencil->form == LC_MEDIAN_OF_NINE ? loops->median_of_nine : loops->sobel)(out, rows, n);
}

/* One step's work on a tile: it makes `n` columns of its result from `x` on, a row at a time. */
typedef struct step_state {
    int x, n;
    lc_line_buffer lines;
    struct step_state *earlier; /* that of the step before, or NULL */
} step_state;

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

/* Gives a plane for each channel of row y of the step's result. */
static void filter_row(step_state *step, int y, const void **result)
{
    const lc_worker *worker = step->lines.worker;
    int side = step->lines.slots, top = y + lc_shift_y(&worker->step) - side / 2;
    const void *rows[MAX_SIDE] = {NULL};
    for (int j = 0; j < side; j++)
        rows[j] = input_row(step, top + j);
    void *work = lc_plane(worker, (side + 1) * worker->channels);
    for (int c = 0; c < worker->channels; c++) {
        void *out = lc_plane(worker, side * worker->channels + c);
        filter_channel(worker, c, out, rows, work, step->n);
        result[c] = out;
        for (int j = 0; j < side; j++)
            rows[j] = (const lc_word *)rows[j] + worker->stride;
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
        step->earlier = worker->earlier ? step + 1 : NULL;
        int first = x + lc_shift_x(&worker->step) - window->x_radius,
            end = first + n + 2 * window->x_radius;
        lc_line_buffer_init(&step->lines, worker, first, end - first, 2 * window->y_radius + 1);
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
