/* Reading a skeleton's input at any coordinates, with its border rule applied outside the image. */
#pragma once

#include "stage/stage.cuh"

/* Of the P pixels from (x, y), sets those outside the image to the border's constant. */
template <int P, int C, typename Value>
LC_INLINE void paint_outside(const lc_border &border, int x, int y, Value (&out)[P * C])
{
#pragma unroll
    for (int i = 0; i < P; i++)
        if ((unsigned)y >= (unsigned)border.height || (unsigned)(x + i) >= (unsigned)border.width)
#pragma unroll
            for (int c = 0; c < C; c++)
                from_bits(border.value[c], out[i * C + c]);
}

/* Evaluates P pixels of `before` from (x, y), which may lie in the border. A run that is wholly
 * inside uses vector loads, and so does any run with a constant border. Other runs go a pixel at a
 * time, in a loop that is not unrolled. That loop shifts each pixel in at the end of `out`, because
 * an index known only at run time would move `out` from registers to local memory. */
template <int P, typename Stage>
LC_INLINE void evaluate_bordered(const Stage &before, int mode, const lc_border &border, int x,
                                 int y, typename Stage::Value (&out)[P * Stage::channels])
{
    constexpr int C = Stage::channels;
    int row = lc_border_index(mode, y, border.height);
    bool inside = x >= 0 && x + P <= border.width;
    if (inside || mode == LC_CONSTANT) {
        evaluate<P>(before, x, row, nullptr, out);
        if (mode == LC_CONSTANT && (row != y || !inside))
            paint_outside<P, C>(border, x, y, out);
    } else {
#pragma unroll 1
        for (int i = 0; i < P; i++) {
            typename Stage::Value pixel[C];
            evaluate<1>(before, lc_border_index(mode, x + i, border.width), row, nullptr, pixel);
#pragma unroll
            for (int k = 0; k < P * C; k++)
                out[k] = k + C < P * C ? out[(k + C) % (P * C)] : pixel[k % C];
        }
    }
}
