/* The weights with which `gather` interpolates. Both back ends compile this. */
#ifndef LC_KERNELS_GEOMETRY_SAMPLING_H
#define LC_KERNELS_GEOMETRY_SAMPLING_H

#include "geometry/coordinates.h"

/* c0 + c1 * u + ... + c4 * u^4. */
LC_INLINE float lc_quartic(float u, float c0, float c1, float c2, float c3, float c4)
{
    return fmaf(fmaf(fmaf(fmaf(c4, u, c3), u, c2), u, c1), u, c0);
}

/* The weights of the 2, 4 or 6 taps around a position, times `scale`, which is a power of two. Only
 * the low 23 bits of `fraction` count.
 *
 * With the position at f between two pixels, and g = 1 - f, each weight is the bilinear one plus
 * f * g times a polynomial. So at a pixel's centre every other pixel's weight is exactly 0. */
LC_INLINE void lc_tap_weights(int fraction, int taps, float scale, float *weights)
{
    float one_plus_f = lc_float(((unsigned)fraction & LC_FRACTION_MASK) | 0x3f800000u);
    float scaled_f = fmaf(one_plus_f, scale, -scale), scaled_g = scale - scaled_f;
    float f = one_plus_f - 1, both = f * scaled_g;
    if (taps == 2) {
        weights[0] = scaled_g;
        weights[1] = scaled_f;
    } else if (taps == 4) { /* Keys's cubic with a = -1/2 */
        weights[0] = both * fmaf(0.5f, f, -0.5f);
        weights[1] = fmaf(both, fmaf(-1.5f, f, 1), scaled_g);
        weights[2] = fmaf(both, fmaf(1.5f, f, -0.5f), scaled_f);
        weights[3] = both * (-0.5f * f);
    } else {
        /* Lanczos-3, divided by the sum of the six. The polynomials, in t = f - 1/2, are least-
         * squares fits that give each weight to within 1e-8. Taps i and 5 - i mirror each other,
         * so they share the even powers of t and differ in the sign of the odd ones. */
        float t = one_plus_f - 1.5f, u = t * t;
        const float even[] = {
            lc_quartic(u, 0.0978260934f, 0.0388196297f, -0.0727333277f, 0.02785378f, -0.011885233f),
            lc_quartic(u, -0.543478251f, 0.10916651f, -0.0204763673f, 0.043434959f, -0.021335417f),
            lc_quartic(u, 0.445652157f, -0.147986144f, 0.0932096913f, -0.07128874f, 0.033220652f)};
        const float odd[] = {
            lc_quartic(u, -0.255697697f, 0.217211321f, -0.0996760577f, 0.06433037f, -0.033060025f),
            lc_quartic(u, 0.724637508f, -0.467601627f, 0.234721109f, -0.157840818f, 0.078002863f),
            lc_quartic(u, -1.34668601f, 0.794577181f, -0.466634303f, 0.305045187f, -0.145351186f)};
        for (int i = 0; i < 3; i++) {
            weights[i] = fmaf(both, fmaf(t, odd[i], even[i]), i == 2 ? scaled_g : 0);
            weights[5 - i] = fmaf(both, fmaf(-t, odd[i], even[i]), i == 2 ? scaled_f : 0);
        }
    }
}

#endif
