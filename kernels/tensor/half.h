/* IEEE 754 floats of 16 bits, which both back ends make with this integer arithmetic. */
#ifndef LC_KERNELS_TENSOR_HALF_H
#define LC_KERNELS_TENSOR_HALF_H

#include "math/portable.h"

/* The bits of the nearest half; ties go to even. From 65520 up that is infinity. Every NaN gives
 * the same one. */
LC_INLINE unsigned short lc_to_half(float value)
{
    unsigned sign = lc_bits(value) >> 16 & 0x8000, size = lc_bits(value) & 0x7fffffff;
    /* Floats near 0.5 are as far apart as subnormal halves, so this addition does the rounding. */
    unsigned subnormal = lc_bits(lc_float(size) + 0.5f) - 0x3f000000;
    unsigned normal = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    unsigned half = size < 0x38800000 ? subnormal : size < 0x47800000 ? normal : 0x7c00;
    return (unsigned short)(size > 0x7f800000 ? 0x7e00 : sign | half);
}

/* Exact. */
LC_INLINE float lc_from_half(unsigned half)
{
    unsigned sign = (half & 0x8000) << 16, size = (half & 0x7fff) << 13;
    return lc_float(sign | ((half & 0x7c00) == 0x7c00 ? size | 0x7f800000
                                                      : lc_bits(lc_float(size) * 0x1p112f)));
}

#endif
