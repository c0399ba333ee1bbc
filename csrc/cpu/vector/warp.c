#include "cpu/warp.h"

#include "geometry/sampling.h"

LC_INLINE void weigh(lc_axis_taps *out, const lc_position *at, int taps, int n)
{
    for (int i = 0; i < n; i++) {
        float weights[LC_WARP_TAPS];
        lc_tap_weights(at[i].fraction, taps, weights);
        for (int t = 0; t < taps; t++)
            out->weight[t][i] = weights[t];
    }
}

static void find_taps(lc_axis_taps *out, const lc_step_args *step, const lc_gather *gather,
                      int axis, const float *coordinates, int x, int y, int n)
{
    const lc_sampling sampling = gather->sampling;
    int origin = axis ? step->input_y : step->input_x;
    x += step->result_x;
    y += step->result_y;
    int mode = step->border.mode, size = axis ? step->border.height : step->border.width;
    lc_position at[LC_WARP_RUN];
    for (int i = 0; i < n; i++)
        at[i] = lc_locate(coordinates ? coordinates[i]
                                      : lc_project(&sampling, sampling.geometry, axis, x + i, y));
    for (int t = 0; t < sampling.taps; t++) {
        for (int i = 0; i < n; i++) {
            int index = lc_first_tap(at[i], sampling.taps) + t - origin;
            out->index[t][i] = lc_border_index(mode, index, size);
            out->outside[t][i] = mode == LC_CONSTANT && out->index[t][i] != index;
        }
    }
    if (sampling.taps == 2)
        weigh(out, at, 2, n);
    else if (sampling.taps > 2)
        weigh(out, at, sampling.taps, n);
}

static void add(float *restrict total, const float *weight, const float *value, int n)
{
    for (int i = 0; i < n; i++) {
        float sum = fmaf(weight[i], value[i], total[i]);
        total[i] = weight[i] == 0 ? total[i] : sum;
    }
}

const lc_warp_loops LC_VARIANT(lc_warp_loops) = {find_taps, add};
