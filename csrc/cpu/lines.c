#include "cpu/lines.h"

#include <limits.h>

void lc_line_buffer_init(lc_line_buffer *lines, const lc_worker *worker, int x, int n, int slots)
{
    lines->worker = worker;
    lines->x = x;
    lines->n = n;
    lines->slots = slots;
    for (int i = 0; i < slots; i++)
        lines->held[i] = INT_MIN;
}

int lc_line_slot(lc_line_buffer *lines, int y, bool *is_new)
{
    int slot = lc_border_index(LC_WRAP, y, lines->slots);
    *is_new = lines->held[slot] != y;
    lines->held[slot] = y;
    return slot * lines->worker->channels;
}

const lc_word *lc_line(lc_line_buffer *lines, int y, int c)
{
    bool is_new;
    int first_plane = lc_line_slot(lines, y, &is_new);
    if (is_new)
        lc_read_planes(lines->worker, lines->x, y, lines->n, first_plane);
    return lc_plane(lines->worker, first_plane + c);
}

void lc_tap_queue_init(lc_tap_queue *taps, int combine, void *total, bool fresh, int n)
{
    taps->loop = LC_BEST(lc_filters)->combine[combine];
    taps->total = total;
    taps->n = n;
    taps->count = 0;
    taps->fresh = fresh;
}

void lc_flush_taps(lc_tap_queue *taps)
{
    if (taps->count > 0 || taps->fresh)
        taps->loop(taps->total, taps->taps, taps->weights, taps->count, taps->fresh, taps->n);
    taps->count = 0;
    taps->fresh = false;
}

void lc_prepare_to_carry(lc_tap_queue *taps, const lc_worker *worker)
{
    taps->high = (float *)taps->total + worker->stride;
    if (taps->fresh)
        memset(taps->high, 0, taps->n * sizeof *taps->high);
}

void lc_carry_taps(lc_tap_queue *taps)
{
    lc_flush_taps(taps);
    LC_BEST(lc_filters)->carry(taps->high, taps->total, taps->n);
}

void lc_store_totals(const lc_worker *worker, int combine, lc_rect tile, int y, int first_plane)
{
    const void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < worker->channels; c++) {
        lc_word *total = lc_plane(worker, first_plane + 2 * c);
        for (int i = 0; combine == LC_DOUBLE_SUM && i < tile.width; i++) {
            double wide;
            memcpy(&wide, total + 2 * i, sizeof wide);
            total[i] = lc_bits((float)wide);
        }
        planes[c] = total;
        if (combine == LC_CARRIED_SUM) { /* a carry leaves the whole value in the high halves */
            planes[c] = total + worker->stride;
            LC_BEST(lc_filters)->carry((float *)total + worker->stride, (float *)total, tile.width);
        }
    }
    lc_store_result(worker, tile.x, y, tile.width, planes);
}
