/* What u8 blurs and resizes share on the CPU: a tile's memory, and the way in and out of it.
 *
 *     input rows -> columns -> across -> a ring of middle rows -> down -> bytes -> result rows
 *
 * cpu/pairs.h explains the columns and the middle. */
#ifndef LC_SKELETONS_FIXED_TILE_CPU_H
#define LC_SKELETONS_FIXED_TILE_CPU_H

#include "cpu/packed_rows.h"
#include "cpu/pairs.h"

/* What a tile's memory depends on. */
typedef struct {
    int channels;
    int width, span; /* the pixels of a result row, and of the input row that they read */
    int pairs_down;  /* the most that a window has */
    int planes;      /* in a row of the middle */
    size_t extra;    /* words for the caller's own use */
} lc_fixed_needs;

typedef struct {
    const lc_worker *worker;
    const lc_separable *params;
    const lc_pair_loops *loops;
    lc_packed_rows packed;
    lc_rect rect;
    int left, top; /* the input pixel at which the pairs start */
    int span;      /* rounded up for make_columns */

    uint8_t *input, *bytes, *pixels; /* the rows on their way in; and out, planar and interleaved */
    size_t input_stride;             /* in bytes */
    lc_word *columns, *extra;
    size_t columns_stride, plane_stride, row_stride; /* in words */

    /* Row j of the middle is ring[j % slots]. The list goes round twice, so no window wraps. */
    lc_word **ring;
    int slots, rows_made;
} lc_fixed_tile;

/* The words of scratch memory for these needs. Lesser needs never take more. */
size_t lc_fixed_tile_words(lc_fixed_needs needs);

void lc_fixed_tile_init(lc_fixed_tile *tile, const lc_worker *worker, lc_rect rect, int left,
                        int top, lc_fixed_needs needs);

/* Turns the next batch of input rows into columns, and gives each channel's way across. The
 * caller must filter them all, which makes the next rows of the middle. */
void lc_fixed_read_rows(lc_fixed_tile *tile, lc_pairs_across across[LC_MAX_CHANNELS]);

/* If the next batch of input rows is in the border, and the same as those before, makes the
 * next rows of the middle by copying. Returns whether it did. */
bool lc_fixed_repeat_rows(lc_fixed_tile *tile);

/* Channel c's way down, to the tile's row y, whose window starts at `first_row` of the middle. */
lc_pairs_down lc_fixed_way_down(const lc_fixed_tile *tile, int y, int first_row, int c);

/* Stores row y of the tile, once all channels have come down to their out[which]. */
void lc_fixed_store_row(const lc_fixed_tile *tile, int y, int which);

/* What one kind of filter costs, to choose the size of its tiles by. */
typedef struct {
    double x_scale, y_scale;    /* input pixels for each result pixel */
    int x_taps, y_taps;         /* in a window */
    int across_work, down_work; /* the products of pairs for each sample */
} lc_fixed_costs;

/* Gives only the width and the height. */
lc_tiling lc_fixed_tile_size(const lc_pass *pass, lc_fixed_costs costs);

lc_tiling lc_fixed_blur_tiling(const lc_pass *pass);
void lc_fixed_blur_run(const lc_worker *worker, lc_rect rect);
lc_tiling lc_fixed_resize_tiling(const lc_pass *pass);
void lc_fixed_resize_run(const lc_worker *worker, lc_rect rect);

#endif
