/* One thread's means of running a stage: an instruction at a time over a tile of a row, which is
 * short enough for the live values to stay in the L1 cache. */
#ifndef LC_CPU_FRAME_H
#define LC_CPU_FRAME_H

#include "cpu/loops.h"
#include "plan/pass.h"

/* Pixels in a tile. */
#define LC_TILE 512

typedef struct lc_frame lc_frame;

/* NULL without memory. free() ends it. */
lc_frame *lc_frame_new(const lc_stage *stage);

/* Runs the stage on n <= LC_TILE pixels from (x, y), given a plane for each channel of the
 * skeleton's result if it has one. Returns a plane for each output, good until the next run. */
const void *const *lc_frame_run(lc_frame *frame, int x, int y, int n, const void *const *core);

/* Likewise on n pixels that lie anywhere inside the stage's image. */
const void *const *lc_frame_run_at(lc_frame *frame, const int *xs, const int *ys, int n);

/* Fills a plane for each output with any number of pixels from (x, y), inside the stage's image or
 * in the border around it. */
void lc_frame_bordered(lc_frame *frame, const lc_border *border, int x, int y, int n,
                       void *const *planes);

#endif
