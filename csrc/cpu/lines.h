/* What the filters share on the CPU: a line buffer of recent input rows, and a queue of taps. */
#ifndef LC_CPU_LINES_H
#define LC_CPU_LINES_H

#include "cpu/filters.h"
#include "cpu/job.h"

#define LC_MAX_LINES 160

/* A ring of input rows, each `n` pixels from column x, in the worker's first slots x channels
 * scratch planes. Row y goes in slot y mod `slots`, and `held` says which row each slot has. */
typedef struct {
    const lc_worker *worker;
    int x, n, slots;
    int held[LC_MAX_LINES];
} lc_line_buffer;

void lc_line_buffer_init(lc_line_buffer *lines, const lc_worker *worker, int x, int n, int slots);

/* The index of the first plane of row y's slot. If *is_new, the slot does not hold that row yet,
 * and the caller must fill it. */
int lc_line_slot(lc_line_buffer *lines, int y, bool *is_new);

/* Channel c of row y, which is computed if it is not in the buffer, and may lie in the border. The
 * next channel is worker->stride words further on. */
const lc_word *lc_line(lc_line_buffer *lines, int y, int c);

/* Collects the taps for one plane of totals, so that the inner loop can take many in one call. */
typedef struct {
    lc_combine_loop *loop;
    void *total;
    float *high; /* of an LC_CARRIED_SUM: in the plane after `total` */
    int n, count;
    bool fresh;
    const void *taps[LC_LOOP_WIDTH];
    float weights[LC_LOOP_WIDTH];
} lc_tap_queue;

void lc_tap_queue_init(lc_tap_queue *taps, int combine, void *total, bool fresh, int n);
void lc_flush_taps(lc_tap_queue *taps);

/* Adds a tap, unless its weight is 0. The plane must not change until lc_flush_taps. */
static inline void lc_queue_tap(lc_tap_queue *taps, const void *plane, float weight)
{
    if (weight == 0)
        return;
    if (taps->count == LC_LOOP_WIDTH)
        lc_flush_taps(taps);
    taps->taps[taps->count] = plane;
    taps->weights[taps->count++] = weight;
}

/* For an LC_CARRIED_SUM. The first follows lc_tap_queue_init; the second flushes and carries. */
void lc_prepare_to_carry(lc_tap_queue *taps, const lc_worker *worker);
void lc_carry_taps(lc_tap_queue *taps);

/* lc_store_result for row y of a tile, from planes of totals. Each channel's totals take two
 * planes, to leave room for doubles or for high halves. */
void lc_store_totals(const lc_worker *worker, int combine, lc_rect tile, int y, int first_plane);

/* The words of the skeleton's table. */
static inline const void *lc_table_words(const lc_worker *worker)
{
    return (const void *)worker->step.table;
}

#endif
