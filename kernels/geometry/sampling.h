/* Where `gather` samples, and with what weights. Both back ends compile this. */
#ifndef LC_KERNELS_GEOMETRY_SAMPLING_H
#define LC_KERNELS_GEOMETRY_SAMPLING_H

#include "geometry/gather.h"
#include "math/arith.h"

/* A coordinate along one axis: a pixel, and how far past that pixel's centre, from 0 to 1. */
typedef struct {
    int pixel;
    float fraction;
} lc_position;

/* A coordinate in fixed point. If it is within 2^28 of 0, adding 1.5 * 2^29 gives a double with a
 * known exponent, whose mantissa is coordinate + 2^28 with 23 bits after the point. */
LC_INLINE unsigned long long lc_fixed(double coordinate)
{
    return lc_double_bits(coordinate + 0x1.8p29);
}

/* Whether the coordinate is in that range, as the sum's sign and exponent show. */
LC_INLINE int lc_fits_fixed(double coordinate)
{
    return (unsigned)(lc_fixed(coordinate) >> 32) - 0x41c00000u < 0x100000u;
}

/* Splits a coordinate that passes lc_fits_fixed into its pixel and its fraction. */
LC_INLINE lc_position lc_locate_unchecked(double coordinate)
{
    unsigned long long fixed = lc_fixed(coordinate);
    lc_position position = {(int)((unsigned)(fixed >> 23) - 0x90000000u),
                            lc_float(((unsigned)fixed & 0x7fffff) | 0x3f800000) - 1};
    return position;
}

/* The same for any coordinate. One that is out of range, or NaN, becomes +-2^27, which is
 * outside every image. */
LC_INLINE lc_position lc_locate(double coordinate)
{
    return lc_locate_unchecked(lc_fits_fixed(coordinate) ? coordinate
                               : coordinate > 0          ? 0x1p27
                                                         : -0x1p27);
}

LC_INLINE double lc_matrix_row(const double *row, int x, int y)
{
    return fma(row[1], (double)y, fma(row[0], (double)x, row[2]));
}

/* Where a result's pixel (x, y) lies in the input, along one axis. */
LC_INLINE double lc_project(const lc_sampling *sampling, int geometry, int axis, int x, int y)
{
    double along = lc_matrix_row(sampling->matrix + 3 * axis, x, y);
    return geometry == LC_AFFINE ? along : along / lc_matrix_row(sampling->matrix + 6, x, y);
}

/* The first of the `taps` pixels around a position. */
LC_INLINE int lc_first_tap(lc_position at, int taps)
{
    return taps == 1 ? at.pixel + (at.fraction >= 0.5f) : at.pixel - taps / 2 + 1;
}

/* Keys's cubic with a = -1/2, and the Lanczos-3 kernel, at a distance d >= 0. */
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
