/* Arithmetic that a skeleton and its twin on the CPU share. */
#ifndef LC_KERNELS_SAMPLING_H
#define LC_KERNELS_SAMPLING_H

#include "arith.h"
#include "skeletons.h"

/* Sobel's 1 2 1. */
LC_INLINE float lc_smooth(float a, float b, float c)
{
    return fmaf(2, b, a) + c;
}

/* A place along one axis: a pixel, and how far past its centre. */
typedef struct {
    int pixel;
    float fraction;
} lc_position;

/* Adding 1.5 * 2^29 leaves a coordinate that is within 2^28 of 0 in the low bits of a double, to 23
 * binary places. */
LC_INLINE unsigned long long lc_fixed(double coordinate)
{
    return lc_double_bits(coordinate + 0x1.8p29);
}

LC_INLINE int lc_is_near(double coordinate)
{
    return (unsigned)(lc_fixed(coordinate) >> 32) - 0x41c00000u < 0x100000u;
}

LC_INLINE lc_position lc_locate_near(double coordinate)
{
    unsigned long long fixed = lc_fixed(coordinate);
    lc_position position = {(int)((unsigned)(fixed >> 23) - 0x90000000u),
                            lc_float(((unsigned)fixed & 0x7fffff) | 0x3f800000) - 1};
    return position;
}

/* Anything further, or NaN, is as far outside as that. */
LC_INLINE lc_position lc_locate(double coordinate)
{
    return lc_locate_near(lc_is_near(coordinate) ? coordinate : coordinate > 0 ? 0x1p27 : -0x1p27);
}

LC_INLINE double lc_matrix_row(const double *row, int x, int y)
{
    return fma(row[1], (double)y, fma(row[0], (double)x, row[2]));
}

/* Where a result's pixel (x, y) lies in the input, along one axis. */
LC_INLINE double lc_project(const lc_gather *gather, int geometry, int axis, int x, int y)
{
    double along = lc_matrix_row(gather->matrix + 3 * axis, x, y);
    return geometry == LC_AFFINE ? along : along / lc_matrix_row(gather->matrix + 6, x, y);
}

/* The first of the `taps` pixels around a position. */
LC_INLINE int lc_first_tap(lc_position at, int taps)
{
    return taps == 1 ? at.pixel + (at.fraction >= 0.5f) : at.pixel - taps / 2 + 1;
}

/* Keys's cubic with a = -1/2, and Lanczos's window of 3, at a distance from 0 up. */
LC_INLINE float lc_cubic(float d)
{
    return d < 1 ? fmaf(fmaf(1.5f, d, -2.5f), d * d, 1)
                 : fmaf(fmaf(fmaf(-0.5f, d, 2.5f), d, -4), d, 2);
}

LC_INLINE float lc_lanczos(float d)
{
    float angle = d * 0x1.0c1524p0f, s = lc_sin(angle); /* a third of pi d */
    return d == 0 ? 1 : d == floorf(d) ? 0 : fmaf(-4 * s, s, 3) * (s * s) / (3 * angle * angle);
}

/* The weights of the 2, 4 or 6 taps around a position. */
LC_INLINE void lc_tap_weights(float fraction, int taps, float *weights)
{
    float total = 0;
    for (int i = 0; i < taps; i++) {
        int offset = i - taps / 2 + 1;
        float d = fabsf((float)offset - fraction);
        weights[i] = taps == 2   ? (i ? fraction : 1 - fraction)
                     : taps == 4 ? lc_cubic(d)
                                 : lc_lanczos(d);
        total += weights[i];
    }
    for (int i = 0; taps == 6 && i < taps; i++)
        weights[i] /= total;
}

#endif
