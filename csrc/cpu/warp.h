/* The inner loops of the twin of gather.cuh, over a run of up to LC_WARP_RUN result pixels. */
#ifndef LC_CPU_WARP_H
#define LC_CPU_WARP_H

#include "cpu/loops.h"
#include "skeletons.h"

#define LC_WARP_RUN 128
#define LC_WARP_TAPS 6

/* The taps of each pixel along one axis. */
typedef struct {
    int index[LC_WARP_TAPS][LC_WARP_RUN];   /* folded into the image */
    int outside[LC_WARP_TAPS][LC_WARP_RUN]; /* of a constant border */
    float weight[LC_WARP_TAPS][LC_WARP_RUN];
} lc_axis_taps;

typedef struct {
    /* For the pixels from (x, y); `given` is their row of the axis's table, if there is one. */
    void (*find_taps)(lc_axis_taps *out, const lc_skeleton *skeleton, int axis, const float *given,
                      int x, int y, int n);
    /* total += weight * value, where the weight is not 0. */
    void (*add)(float *total, const float *weight, const float *value, int n);
} lc_warp_loops;

LC_VARIANTS(lc_warp_loops, lc_warp_loops);

#endif
