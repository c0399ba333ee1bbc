/* The inner loops of `gather` on the CPU. Each takes a run: LC_WARP_RUN adjacent result pixels. */
#ifndef LC_CPU_WARP_H
#define LC_CPU_WARP_H

#include "cpu/loops.h"
#include "geometry/coordinates.h"
#include "stage/layout.h"

#define LC_WARP_RUN 64
#define LC_WARP_TAPS 6

/* The terms of a run's columns, for each row of the matrix: see geometry/coordinates.h. */
typedef union {
    struct {
        int pixel[2][LC_WARP_RUN], fraction[2][LC_WARP_RUN];
    };
    struct {
        float high[3][LC_WARP_RUN], low[3][LC_WARP_RUN];
    };
} lc_column_terms;

/* Where a run samples the input. Each field has an entry for x and one for y. */
typedef struct {
    _Alignas(32) int first_tap[2][LC_WARP_RUN];
    int fraction[2][LC_WARP_RUN];
} lc_places;

/* The least and the greatest of some first taps. */
typedef struct {
    int least[2], greatest[2];
} lc_tap_bounds;

/* A rectangle of pixels in memory, interleaved as in an image. Loops may read up to
 * LC_PATCH_OVERRUN bytes past a pixel. */
typedef struct {
    const uint8_t *first;
    int pitch, left, top;
} lc_patch;

#define LC_PATCH_OVERRUN 16

/* Fills a plane for each channel, `stride` words apart. The patch must have every tap. */
typedef void lc_sample_loop(lc_word *planes, size_t stride, const lc_patch *patch,
                            const lc_places *places);

typedef struct {
    /* For the n columns from x. The rest of the run repeats the last of them. */
    void (*find_columns)(lc_column_terms *out, const lc_step_args *step,
                         const lc_sampling *sampling, int x, int n);
    /* The places of those columns' pixels in row y. */
    void (*find_places)(lc_places *out, const lc_step_args *step, const lc_sampling *sampling,
                        const lc_column_terms *columns, int x, int y, int n);
    void (*widen_bounds)(lc_tap_bounds *bounds, const lc_places *places);
    /* By a sample's bytes / 2, channels - 1, and taps / 2. */
    lc_sample_loop *sample[3][LC_MAX_CHANNELS][LC_WARP_TAPS / 2 + 1];
} lc_warp_loops;

LC_VARIANTS(lc_warp_loops, lc_warp_loops);

#endif
