/* The CPU version of dwt.cuh and idwt.cuh. A tile and a margin around it are copied to scratch
 * memory, and lifted in place. Each channel of each row takes two planes: one for its even columns,
 * and one for its odd ones. Values near the margin's outer edge lack neighbours and come out wrong,
 * but are never stored. */
#include "cpu/filters.h"
#include "cpu/job.h"
#include "wavelets/lifting.h"

enum { WIDTH = 496, HEIGHT = 64, MARGIN = 4 };

typedef struct {
    const lc_worker *worker;
    const lc_filters *loops;
    int wavelet, sign;
    int left, top, pairs, rows; /* what is held, margin included; `left` and `top` are even */
    int channels;
} tile_buffer;

static lc_tiling choose_tiling(const lc_pass *pass)
{
    int rows = LC_MIN(HEIGHT, lc_pass_before(pass)->height + 1) + 2 * MARGIN;
    return (lc_tiling){WIDTH, HEIGHT, (2 * rows + 2) * lc_pass_before(pass)->expr.output_count,
                       LC_MIN(WIDTH, lc_pass_before(pass)->width + 1) / 2 + MARGIN};
}

/* The even or the odd columns of channel c of a row. */
static lc_word *half_row(const tile_buffer *b, int row, int odd, int c)
{
    return lc_plane(b->worker, (2 * row + odd) * b->channels + c);
}

/* Channel c of an interleaved row, which takes two planes. */
static lc_word *whole_row(const tile_buffer *b, int c)
{
    return lc_plane(b->worker, 2 * (b->rows * b->channels + c));
}

/* The lifting step that is done nth: the inverse does them in reverse order. */
static int step_at(const tile_buffer *b, int nth)
{
    return b->sign > 0 ? nth : LC_LIFTING_STEPS(b->wavelet) - 1 - nth;
}

static void lift_along(const tile_buffer *b, int row)
{
    for (int c = 0; b->worker->step.border.width > 1 && c < b->channels; c++) {
        lc_word *even = half_row(b, row, 0, c), *odd = half_row(b, row, 1, c);
        for (int k = 0; b->sign < 0 && k < 2; k++)
            b->loops->gain(k ? odd : even, b->wavelet, b->sign, k, b->pairs);
        for (int nth = 0; nth < LC_LIFTING_STEPS(b->wavelet); nth++) {
            int step = step_at(b, nth);
            const lc_word *beside = step % 2 ? odd : even;
            b->loops->lift(step % 2 ? even + 1 : odd, beside, beside + 1, b->wavelet, step, b->sign,
                           b->pairs - 1);
        }
        for (int k = 0; b->sign > 0 && k < 2; k++)
            b->loops->gain(k ? odd : even, b->wavelet, b->sign, k, b->pairs);
    }
}

/* A plane at a time, so that its rows stay in the cache from one step to the next. */
static void lift_down(const tile_buffer *b)
{
    for (int k = 0; b->worker->step.border.height > 1 && k < 2 * b->channels; k++) {
        for (int row = 0; b->sign < 0 && row < b->rows; row++)
            b->loops->gain(half_row(b, row, 0, k), b->wavelet, b->sign, row % 2, b->pairs);
        for (int nth = 0; nth < LC_LIFTING_STEPS(b->wavelet); nth++)
            for (int step = step_at(b, nth), row = 1 + step % 2; row + 1 < b->rows; row += 2)
                b->loops->lift(half_row(b, row, 0, k), half_row(b, row - 1, 0, k),
                               half_row(b, row + 1, 0, k), b->wavelet, step, b->sign, b->pairs);
        for (int row = 0; b->sign > 0 && row < b->rows; row++)
            b->loops->gain(half_row(b, row, 0, k), b->wavelet, b->sign, row % 2, b->pairs);
    }
}

static tile_buffer begin(const lc_worker *worker, lc_rect tile, int sign)
{
    return (tile_buffer){worker,
                         LC_BEST(lc_filters),
                         ((const lc_lifting *)worker->params)->wavelet,
                         sign,
                         .left = tile.x - MARGIN,
                         .top = tile.y - MARGIN,
                         .pairs = (tile.width + 1) / 2 + MARGIN,
                         .rows = LC_ROUND_UP(tile.height, 2) + 2 * MARGIN,
                         .channels = worker->channels};
}

static void read_interleaved(const tile_buffer *b, int row)
{
    void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < b->channels; c++)
        planes[c] = whole_row(b, c);
    lc_interpret_bordered(b->worker->before, &b->worker->step.border, NULL, b->left, b->top + row,
                          2 * b->pairs, planes);
    for (int c = 0, pairs = b->pairs; c < b->channels; c++) {
        lc_word *restrict even = half_row(b, row, 0, c), *restrict odd = half_row(b, row, 1, c);
        const lc_word *restrict in = whole_row(b, c);
        for (int i = 0; i < pairs; i++) {
            even[i] = in[2 * i];
            odd[i] = in[2 * i + 1];
        }
    }
}

static void store_subbands(const tile_buffer *b, lc_rect tile, int y)
{
    const lc_worker *worker = b->worker;
    const lc_border *size = &worker->step.border;
    const lc_target *subbands = &worker->step.extra_output;
    for (int odd = 0; odd < 2; odd++) {
        const void *planes[LC_MAX_CHANNELS];
        for (int c = 0; c < b->channels; c++)
            planes[c] = half_row(b, y - b->top, odd, c) + MARGIN / 2;
        size_t row = lc_subband_index(y, size->height),
               column = lc_subband_index(tile.x + odd, size->width);
        uintptr_t line = odd || y % 2 ? subbands->address + row * subbands->pitch
                                      : worker->target.address + row * worker->target.pitch;
        worker->loops->store[worker->pass->after.type]((void *)(line + column * 4 * b->channels),
                                                       planes, b->channels,
                                                       (tile.width + 1 - odd) / 2);
    }
}

static void run_dwt(const lc_worker *worker, lc_rect tile)
{
    tile_buffer b = begin(worker, tile, 1);
    for (int row = 0; row < b.rows; row++)
        read_interleaved(&b, row);
    lift_down(&b);
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        lift_along(&b, y - b.top);
        store_subbands(&b, tile, y);
    }
}

const lc_cpu_skeleton lc_cpu_dwt = {choose_tiling, run_dwt};

/* Reads n coefficients of one subband, the first of which belongs at (x, y) of the result. */
static void read_subband(const tile_buffer *b, int x, int y, int n, void *const *planes)
{
    const lc_worker *worker = b->worker;
    const lc_border *border = &worker->step.border;
    int across = lc_border_index(border->mode, x, border->width),
        down = lc_border_index(border->mode, y, border->height);
    int column = lc_subband_index(across, border->width),
        row = lc_subband_index(down, border->height);
    lc_source low = worker->step.images[0];
    if (border->mode == LC_CONSTANT && (across != x || down != y))
        lc_interpret_bordered(worker->before, border, NULL, 0, -1, n, planes);
    else if (low.address && across % 2 == 0 && down % 2 == 0)
        worker->loops->load[worker->input->type][b->channels - 1](
            planes, (const lc_word *)(low.address + row * low.pitch) + column * b->channels, 1, n);
    else
        lc_interpret_bordered(worker->before, border, NULL, column, row, n, planes);
}

static void read_subbands(const tile_buffer *b, int row)
{
    int width = b->worker->step.border.width;
    for (int odd = 0; odd < 2; odd++) {
        for (int i = 0, n; i < b->pairs; i += n) {
            int x = b->left + 2 * i + odd;
            void *planes[LC_MAX_CHANNELS] = {NULL};
            for (int c = 0; c < b->channels; c++)
                planes[c] = half_row(b, row, odd, c) + i;
            n = x < 0 || x >= width ? 1 : LC_MIN(b->pairs - i, (width - x + 1) / 2);
            read_subband(b, x, b->top + row, n, planes);
        }
    }
}

static void store_interleaved(const tile_buffer *b, lc_rect tile, int y)
{
    const void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0, pairs = b->pairs; c < b->channels; c++) {
        const lc_word *restrict even = half_row(b, y - b->top, 0, c);
        const lc_word *restrict odd = half_row(b, y - b->top, 1, c);
        lc_word *restrict out = whole_row(b, c);
        for (int i = 0; i < pairs; i++) {
            out[2 * i] = even[i];
            out[2 * i + 1] = odd[i];
        }
        planes[c] = out + MARGIN;
    }
    lc_store_result(b->worker, tile.x, y, tile.width, planes);
}

static void run_idwt(const lc_worker *worker, lc_rect tile)
{
    tile_buffer b = begin(worker, tile, -1);
    for (int row = 0; row < b.rows; row++) {
        read_subbands(&b, row);
        lift_along(&b, row);
    }
    lift_down(&b);
    for (int y = tile.y; y < tile.y + tile.height; y++)
        store_interleaved(&b, tile, y);
}

const lc_cpu_skeleton lc_cpu_idwt = {choose_tiling, run_idwt};
