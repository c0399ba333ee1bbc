/* The inner loops that build and read a forest (kernels/objects/forest.h) on the CPU. */
#ifndef LC_CPU_FOREST_H
#define LC_CPU_FOREST_H

#include "cpu/loops.h"
#include "objects/forest.h"

/* Writes the pixels of `count` words from `first`. It may spoil those of one word more. */
typedef void lc_paint_loop(const lc_forest *forest, unsigned first, int count, void *out);

typedef struct {
    /* Packs the n samples from (x, y) of a mask, and unites their runs with those to the left and,
     * if `has_above`, those above. x is a multiple of 32, and the samples are padded to one. */
    void (*add_pixels)(const lc_forest *forest, const lc_forest_params *params,
                       const uint8_t *samples, int x, int y, int n, bool has_above);
    /* Points the runs of some words at their roots, which lie in those words, and notes those. */
    void (*flatten)(const lc_forest *forest, unsigned first, int count);

    lc_paint_loop *paint_labels;               /* as i32 */
    lc_paint_loop *paint_bytes, *paint_floats; /* 255 in the objects that have a strong pixel */
} lc_forest_loops;

LC_VARIANTS(lc_forest_loops, lc_forest_loops);

#endif
