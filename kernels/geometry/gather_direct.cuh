/* For gather.cuh: sampling straight from the input, for a window that is in no patch. The stage
 * before the skeleton then runs once for each tap. */
#pragma once

#include "geometry/gather_patch.cuh"

/* Reads one tap, which may lie in the border. */
template <typename Out>
LC_INLINE void read_tap(const Before &before, const lc_border &border, int x, int y, Out (&v)[C])
{
    if (border.mode == LC_CONSTANT &&
        ((unsigned)x >= (unsigned)border.width || (unsigned)y >= (unsigned)border.height))
        paint_outside<1, C>(border, x, y, v);
    else
        evaluate<1>(before, lc_border_index(border.mode, x, border.width),
                    lc_border_index(border.mode, y, border.height), nullptr, v);
}

/* Rotates `values` down by one, and returns the one that was first. A loop that is not unrolled can
 * thus go through them with no run-time index, which would move them to local memory. */
LC_INLINE float rotate(float (&values)[TAPS])
{
    float first = values[0];
#pragma unroll
    for (int i = 0; i < TAPS; i++)
        values[i] = i + 1 < TAPS ? values[(i + 1) % TAPS] : first;
    return first;
}

LC_INLINE void add(float (&total)[C], float weight, const float *v)
{
#pragma unroll
    for (int c = 0; c < C; c++)
        total[c] = Taps::add(total[c], weight, v[c]);
}

/* The weighted sum of TAPS x TAPS pixels. A window that lies wholly Inside the image is read two
 * pixels at a time. */
template <bool Inside, typename Out>
LC_INLINE void sum_window(const Before &before, const lc_border &border, Window at, Out (&out)[C])
{
    float along[TAPS], down[TAPS];
    lc_tap_weights(at.x_fraction, TAPS, 1, along);
    lc_tap_weights(at.y_fraction, TAPS, 1, down);
#pragma unroll(Inside &&TAPS == 2 ? 2 : 1)
    for (int j = 0; j < TAPS; j++) {
        Out row[C] = {};
#pragma unroll(Inside ? TAPS / 2 : 1)
        for (int i = 0; i < TAPS; i += 1 + Inside) {
            Out v[(1 + Inside) * C];
            if constexpr (Inside)
                evaluate<2>(before, at.x + i, at.y + j, nullptr, v);
            else
                read_tap(before, border, at.x + i, at.y + j, v);
            add(row, rotate(along), v);
            if constexpr (Inside)
                add(row, rotate(along), v + C);
        }
        add(out, rotate(down), row);
    }
}

template <bool Inside, typename Out>
LC_INLINE void sample_directly(const Before &before, const lc_border &border, Window at,
                               Out (&out)[C])
{
    if constexpr (TAPS > 1)
        sum_window<Inside>(before, border, at, out);
    else if constexpr (Inside)
        evaluate<1>(before, at.x, at.y, nullptr, out);
    else
        read_tap(before, border, at.x, at.y, out);
}
