#include "cpu/lines.h"

#include <limits.h>

void lc_lines_begin(lc_lines *lines, const lc_worker *worker, int x, int n, int slots)
{
    lines->worker = worker;
    lines->x = x;
    lines->n = n;
    lines->slots = slots;
    for (int i = 0; i < slots; i++)
        lines->held[i] = INT_MIN;
}

const lc_word *lc_line(lc_lines *lines, int y, int c)
{
    const lc_worker *worker = lines->worker;
    int slot = lc_fold(LC_WRAP, y, lines->slots);
    if (lines->held[slot] != y)
        lc_read_planes(worker, lines->x, y, lines->n, slot * worker->channels);
    lines->held[slot] = y;
    return lc_plane(worker, slot * worker->channels + c);
}

void lc_taps_begin(lc_taps *taps, int combine, void *total, bool fresh, int n)
{
    taps->loop = LC_BEST(lc_filters)->combine[combine];
    taps->total = total;
    taps->n = n;
    taps->count = 0;
    taps->fresh = fresh;
}

void lc_taps_end(lc_taps *taps)
{
    if (taps->count > 0 || taps->fresh)
        taps->loop(taps->total, taps->taps, taps->weights, taps->count, taps->fresh, taps->n);
    taps->count = 0;
    taps->fresh = false;
}
