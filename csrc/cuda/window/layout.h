/* How a block works through a tile of a window program (window/program.h): what each level makes,
 * and where each plane lies in shared memory. kernels/window/window.cuh follows it.
 *
 * A layout is part of a kernel's key, so it has no padding, and does not depend on any size. */
#ifndef LC_CUDA_WINDOW_LAYOUT_H
#define LC_CUDA_WINDOW_LAYOUT_H

#include "window/program.h"

/* Pixels around a tile, whose top left one is (0, 0); or offsets around a pixel. `right` and
 * `bottom` are exclusive. All zero is empty. */
typedef struct {
    int16_t left, top, right, bottom;
} lc_span;

typedef struct {
    lc_span span;
    /* A thread makes a patch of this size at a time, unrolled. In level 0 it loads so many rows
     * before it uses the first. */
    int16_t pixels, rows;
} lc_level_layout;

typedef struct {
    lc_span span;      /* whole patches of its level */
    int offset, pitch; /* in bytes */
} lc_plane_layout;

typedef struct {
    lc_level_layout levels[1 + LC_WINDOW_LEVELS]; /* the last one's span is the tile */
    lc_plane_layout planes[LC_WINDOW_PLANES];
    int table_words; /* the room for the step's table, which comes first; 0 to read it in place */
    int bytes;       /* of shared memory in all */
    int threads;
    int loads_ahead; /* a thread holds some of its block's next tile, while it ends this one */
    int registers;   /* about as many as a thread needs */
} lc_window_layout;

/* For a direct program, which has no tile, only the last level's `pixels` and `registers`
 * are set. */
void lc_window_lay_out(const lc_pass *pass, lc_window_layout *layout);

/* Finds the span of a level's offsets into each plane. */
void lc_find_taps(const lc_instruction *code, lc_window_level level,
                  lc_span taps[LC_WINDOW_PLANES]);

/* Planes that are an image's own samples keep its type, so that they are copied and not converted.
 * All others have 32-bit samples. */
static inline bool lc_plane_is_copied(const lc_window_plane *plane, bool before_is_verbatim)
{
    return plane->level == 0 && before_is_verbatim;
}

#endif
