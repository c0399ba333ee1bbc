/* The inner loops of `gather` on the CPU, over a run of up to LC_WARP_RUN result pixels. */
#ifndef LC_CPU_WARP_H
#define LC_CPU_WARP_H

#include "cpu/loops.h"
#include "geometry/gather.h"
#include "stage/layout.h"

#define LC_WARP_RUN 128
#define LC_WARP_TAPS 6

/* The taps of each pixel along one axis. */
typedef struct {
    int index[LC_WARP_TAPS][LC_WARP_RUN];   /* after the border rule */
    int outside[LC_WARP_TAPS][LC_WARP_RUN]; /* the tap lies in a constant border */
    float weight[LC_WARP_TAPS][LC_WARP_RUN];
} lc_axis_taps;

typedef struct {
    /* Finds the taps of n pixels from (x, y). For LC_REMAP, `coordinates` has their input
     * coordinates along this axis; otherwise it is NULL. */
    void (*find_taps)(lc_axis_taps *out, const lc_step_args *step, const lc_gather *gather,
                      int axis, const float *coordinates, int x, int y, int n);
    /* total += weight * value, where the weight is not 0. */
    void (*add)(float *total, const float *weight, const float *value, int n);
} lc_warp_loops;

LC_VARIANTS(lc_warp_loops, lc_warp_loops);

#endif
