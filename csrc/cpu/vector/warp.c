#include "cpu/warp.h"

#include "sampling.h"

LC_INLINE void weigh(lc_axis_taps *out, const lc_position *at, int taps, int n)
{
    for (int i = 0; i < n; i++) {
        float weights[LC_WARP_TAPS];
        lc_tap_weights(at[i].fraction, taps, weights);
        for (int t = 0; t < taps; t++)
            out->weight[t][i] = weights[t];
    }
}

static void find_taps(lc_axis_taps *out, const lc_skeleton *skeleton, int axis, const float *given,
                      int x, int y, int n)
{
    const lc_gather gather = skeleton->gather;
    int mode = skeleton->border.mode,
        size = axis ? skeleton->border.height : skeleton->border.width;
    lc_position at[LC_WARP_RUN];
    for (int i = 0; i < n; i++)
        at[i] = lc_locate(given ? given[i] : lc_project(&gather, gather.geometry, axis, x + i, y));
    for (int t = 0; t < gather.taps; t++) {
        for (int i = 0; i < n; i++) {
            int index = lc_first_tap(at[i], gather.taps) + t;
            out->index[t][i] = lc_fold(mode, index, size);
            out->outside[t][i] = mode == LC_CONSTANT && out->index[t][i] != index;
        }
    }
    if (gather.taps == 2)
        weigh(out, at, 2, n);
    else if (gather.taps > 2)
        weigh(out, at, gather.taps, n);
}

static void add(float *restrict total, const float *weight, const float *value, int n)
{
    for (int i = 0; i < n; i++) {
        float sum = fmaf(weight[i], value[i], total[i]);
        total[i] = weight[i] == 0 ? total[i] : sum;
    }
}

const lc_warp_loops LC_VARIANT(lc_warp_loops) = {find_taps, add};
