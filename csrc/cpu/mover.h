/* A short cut for a stage that only moves the samples of one image, perhaps through tables: a copy,
 * flip, split or swizzle, or a tone curve of u8 samples. Its bytes go straight from memory to
 * memory, and never become planes. */
#ifndef LC_CPU_MOVER_H
#define LC_CPU_MOVER_H

#include "cpu/loops.h"
#include "plan/pass.h"

typedef struct {
    int load; /* of its stage */
    lc_source source;
    lc_byte_moves moves;
} lc_mover;

/* Whether a mover can do all of a stage's work, if it is given the curves. */
bool lc_can_move(const lc_stage *stage);

/* False if the stage does more than a mover can. `curves` has the values of the stage's curves, or
 * is NULL. If `skeleton_result` is not NULL, the mover is only for the pixels at which the skeleton
 * before the stage gives those bits. */
bool lc_mover_init(lc_mover *mover, const lc_stage *stage, const lc_curve_values *curves,
                   const lc_word *skeleton_result);

/* Makes it read its image through another map. */
void lc_mover_set_source(lc_mover *mover, lc_source source);

/* Writes n of the stage's pixels from (x, y) to `out`. */
void lc_move(const lc_mover *mover, int x, int y, int n, void *out);

#endif
