/* What the filters' twins share: the last few rows of their input, and a total in the making. */
#ifndef LC_CPU_LINES_H
#define LC_CPU_LINES_H

#include "cpu/filters.h"
#include "cpu/job.h"

#define LC_MAX_LINES 160

/* Rows of a patch's input, in the first slots x channels scratch planes. Any `slots` consecutive
 * rows can be held at once. */
typedef struct {
    const lc_worker *worker;
    int x, n, slots;
    int held[LC_MAX_LINES];
} lc_lines;

void lc_lines_begin(lc_lines *lines, const lc_worker *worker, int x, int n, int slots);

/* Channel c of row y, which may lie in the border. The next channel is worker->stride further. */
const lc_word *lc_line(lc_lines *lines, int y, int c);

/* Gathers taps for one total, so that the loop takes many at once. */
typedef struct {
    lc_combine_loop *loop;
    void *total;
    int n, count;
    bool fresh;
    const void *taps[LC_BLOCK];
    float weights[LC_BLOCK];
} lc_taps;

void lc_taps_begin(lc_taps *taps, int combine, void *total, bool fresh, int n);
void lc_taps_end(lc_taps *taps);

/* Skips a weight of 0. The plane must stay as it is until lc_taps_end. */
static inline void lc_tap(lc_taps *taps, const void *plane, float weight)
{
    if (weight == 0)
        return;
    if (taps->count == LC_BLOCK)
        lc_taps_end(taps);
    taps->taps[taps->count] = plane;
    taps->weights[taps->count++] = weight;
}

/* The words of the skeleton's first table. */
static inline const void *lc_table_words(const lc_worker *worker)
{
    return (const void *)lc_table_source(worker->pass, 0).address;
}

#endif
