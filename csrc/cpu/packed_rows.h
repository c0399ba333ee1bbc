/* Rows for a skeleton that works on samples as they lie in memory, with channels interleaved. A
 * verbatim stage then costs nothing: its rows are read and written in place. */
#ifndef LC_CPU_PACKED_ROWS_H
#define LC_CPU_PACKED_ROWS_H

#include "cpu/job.h"

/* The input and the result of one step, whose skeleton keeps its input's type and channels. */
typedef struct {
    const lc_worker *worker;
    int pixel_size;
    bool verbatim_input, verbatim_result;
    lc_source source;                      /* of a verbatim first stage */
    uint8_t constant[4 * LC_MAX_CHANNELS]; /* the pixel of a constant border */
} lc_packed_rows;

lc_packed_rows lc_packed_rows_of(const lc_worker *worker);

/* Gives n pixels of the first step's input from (x, y), which may lie in the border. They are in
 * the image itself if that is possible, and else in `buffer`. */
const uint8_t *lc_read_packed(const lc_packed_rows *rows, int x, int y, int n, uint8_t *buffer);

/* Writes n pixels of a constant border. */
void lc_fill_border(const lc_packed_rows *rows, int n, uint8_t *out);

/* Runs the stage before a later step on n pixels from (x, y), which the step before has made. */
void lc_run_between(const lc_packed_rows *rows, int x, int y, int n, const uint8_t *made,
                    uint8_t *out);

/* Where the last step should put results from (x, y): in the image itself if that is possible, and
 * else in `buffer`. */
static inline uint8_t *lc_place_for_result(const lc_packed_rows *rows, int x, int y,
                                           uint8_t *buffer)
{
    return rows->verbatim_result ? lc_result_pixel(rows->worker, x, y) : buffer;
}

/* Runs the last stage on n results from (x, y), which lie at that place, and stores them. */
void lc_store_packed(const lc_packed_rows *rows, int x, int y, int n, const uint8_t *results);

#endif
