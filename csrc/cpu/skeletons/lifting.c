/* The twins of dwt.cuh and idwt.cuh. A patch and a margin around it are held with the even and the
 * odd columns of each row and channel in planes of their own, and lifted in place. Values near the
 * margin's edge come out wrong, and are never stored. */
#include "lifting.h"
#include "cpu/filters.h"
#include "cpu/job.h"

enum { WIDTH = 496, HEIGHT = 64, MARGIN = 4 };

typedef struct {
    const lc_worker *worker;
    const lc_filters *loops;
    int wavelet, sign;
    int left, top, pairs, rows; /* what is held, margin included; `left` and `top` are even */
    int channels;
} block;

static lc_division divide(const lc_pass *pass)
{
    int rows = LC_MIN(HEIGHT, pass->before.height + 1) + 2 * MARGIN;
    return (lc_division){WIDTH, HEIGHT, (2 * rows + 2) * pass->before.expr.output_count,
                         LC_MIN(WIDTH, pass->before.width + 1) / 2 + MARGIN};
}

static lc_word *half(const block *b, int row, int odd, int c)
{
    return lc_plane(b->worker, (2 * row + odd) * b->channels + c);
}

/* Channel c of an interleaved row, which takes two planes. */
static lc_word *whole(const block *b, int c)
{
    return lc_plane(b->worker, 2 * (b->rows * b->channels + c));
}

static int step_at(const block *b, int turn)
{
    return b->sign > 0 ? turn : LC_LIFTING_STEPS(b->wavelet) - 1 - turn;
}

static void lift_along(const block *b, int row)
{
    for (int c = 0; b->worker->skeleton->border.width > 1 && c < b->channels; c++) {
        lc_word *even = half(b, row, 0, c), *odd = half(b, row, 1, c);
        for (int k = 0; b->sign < 0 && k < 2; k++)
            b->loops->gain(k ? odd : even, b->wavelet, b->sign, k, b->pairs);
        for (int turn = 0; turn < LC_LIFTING_STEPS(b->wavelet); turn++) {
            int step = step_at(b, turn);
            const lc_word *beside = step % 2 ? odd : even;
            b->loops->lift(step % 2 ? even + 1 : odd, beside, beside + 1, b->wavelet, step, b->sign,
                           b->pairs - 1);
        }
        for (int k = 0; b->sign > 0 && k < 2; k++)
            b->loops->gain(k ? odd : even, b->wavelet, b->sign, k, b->pairs);
    }
}

/* A plane at a time, so that its rows stay in the cache from one step to the next. */
static void lift_down(const block *b)
{
    for (int k = 0; b->worker->skeleton->border.height > 1 && k < 2 * b->channels; k++) {
        for (int row = 0; b->sign < 0 && row < b->rows; row++)
            b->loops->gain(half(b, row, 0, k), b->wavelet, b->sign, row % 2, b->pairs);
        for (int turn = 0; turn < LC_LIFTING_STEPS(b->wavelet); turn++)
            for (int step = step_at(b, turn), row = 1 + step % 2; row + 1 < b->rows; row += 2)
                b->loops->lift(half(b, row, 0, k), half(b, row - 1, 0, k), half(b, row + 1, 0, k),
                               b->wavelet, step, b->sign, b->pairs);
        for (int row = 0; b->sign > 0 && row < b->rows; row++)
            b->loops->gain(half(b, row, 0, k), b->wavelet, b->sign, row % 2, b->pairs);
    }
}

static block begin(const lc_worker *worker, lc_patch patch, int sign)
{
    return (block){worker,
                   LC_BEST(lc_filters),
                   worker->skeleton->lifting.wavelet,
                   sign,
                   .left = patch.x - MARGIN,
                   .top = patch.y - MARGIN,
                   .pairs = (patch.width + 1) / 2 + MARGIN,
                   .rows = LC_ROUND_UP(patch.height, 2) + 2 * MARGIN,
                   .channels = worker->channels};
}

static void read_interleaved(const block *b, int row)
{
    void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < b->channels; c++)
        planes[c] = whole(b, c);
    lc_frame_bordered(b->worker->before, &b->worker->skeleton->border, b->left, b->top + row,
                      2 * b->pairs, planes);
    for (int c = 0, pairs = b->pairs; c < b->channels; c++) {
        lc_word *restrict even = half(b, row, 0, c), *restrict odd = half(b, row, 1, c);
        const lc_word *restrict in = whole(b, c);
        for (int i = 0; i < pairs; i++) {
            even[i] = in[2 * i];
            odd[i] = in[2 * i + 1];
        }
    }
}

static void store_bands(const block *b, lc_patch patch, int y)
{
    const lc_worker *worker = b->worker;
    const lc_border *size = &worker->skeleton->border;
    lc_source side = lc_table_source(worker->pass, 0);
    for (int odd = 0; odd < 2; odd++) {
        const void *planes[LC_MAX_CHANNELS];
        for (int c = 0; c < b->channels; c++)
            planes[c] = half(b, y - b->top, odd, c) + MARGIN / 2;
        size_t row = lc_band_index(y, size->height),
               column = lc_band_index(patch.x + odd, size->width);
        uintptr_t line = odd || y % 2 ? side.address + row * side.pitch
                                      : worker->target.address + row * worker->target.pitch;
        worker->loops->store[worker->pass->after.type]((void *)(line + column * 4 * b->channels),
                                                       planes, b->channels,
                                                       (patch.width + 1 - odd) / 2);
    }
}

static void run_dwt(const lc_worker *worker, lc_patch patch)
{
    block b = begin(worker, patch, 1);
    for (int row = 0; row < b.rows; row++)
        read_interleaved(&b, row);
    lift_down(&b);
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        lift_along(&b, y - b.top);
        store_bands(&b, patch, y);
    }
}

const lc_cpu_skeleton lc_cpu_dwt = {divide, run_dwt};

/* Reads n coefficients of one band, the first of which belongs at (x, y) of the result. */
static void read_band(const block *b, int x, int y, int n, void *const *planes)
{
    const lc_worker *worker = b->worker;
    const lc_border *border = &worker->skeleton->border;
    int across = lc_fold(border->mode, x, border->width),
        down = lc_fold(border->mode, y, border->height);
    int column = lc_band_index(across, border->width), row = lc_band_index(down, border->height);
    lc_source low = lc_table_source(worker->pass, 0);
    if (border->mode == LC_CONSTANT && (across != x || down != y))
        lc_frame_bordered(worker->before, border, 0, -1, n, planes);
    else if (low.address && across % 2 == 0 && down % 2 == 0)
        worker->loops->load[worker->pass->before.type][b->channels - 1](
            planes, (const lc_word *)(low.address + row * low.pitch) + column * b->channels, 1, n);
    else
        lc_frame_bordered(worker->before, border, column, row, n, planes);
}

static void read_bands(const block *b, int row)
{
    int width = b->worker->skeleton->border.width;
    for (int odd = 0; odd < 2; odd++) {
        for (int i = 0, n; i < b->pairs; i += n) {
            int x = b->left + 2 * i + odd;
            void *planes[LC_MAX_CHANNELS] = {NULL};
            for (int c = 0; c < b->channels; c++)
                planes[c] = half(b, row, odd, c) + i;
            n = x < 0 || x >= width ? 1 : LC_MIN(b->pairs - i, (width - x + 1) / 2);
            read_band(b, x, b->top + row, n, planes);
        }
    }
}

static void finish_interleaved(const block *b, lc_patch patch, int y)
{
    const void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0, pairs = b->pairs; c < b->channels; c++) {
        const lc_word *restrict even = half(b, y - b->top, 0, c);
        const lc_word *restrict odd = half(b, y - b->top, 1, c);
        lc_word *restrict out = whole(b, c);
        for (int i = 0; i < pairs; i++) {
            out[2 * i] = even[i];
            out[2 * i + 1] = odd[i];
        }
        planes[c] = out + MARGIN;
    }
    lc_finish(b->worker, patch.x, y, patch.width, planes);
}

static void run_idwt(const lc_worker *worker, lc_patch patch)
{
    block b = begin(worker, patch, -1);
    for (int row = 0; row < b.rows; row++) {
        read_bands(&b, row);
        lift_along(&b, row);
    }
    lift_down(&b);
    for (int y = patch.y; y < patch.y + patch.height; y++)
        finish_interleaved(&b, patch, y);
}

const lc_cpu_skeleton lc_cpu_idwt = {divide, run_idwt};
