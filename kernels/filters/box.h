/* The arithmetic of a wide box blur of whole numbers up to 65535, for both back ends. Its sums are
 * exact integers, so each can be made from its neighbour: add the sample that enters the window,
 * and subtract the one that leaves it. A column's sum fits in 30 bits, and a box's in 43. */
#ifndef LC_KERNELS_FILTERS_BOX_H
#define LC_KERNELS_FILTERS_BOX_H

#include "filters/filter.h"

/* Such a number, which a float holds, as an int. Adding 2^23 leaves it in the low bits. */
LC_INLINE int lc_whole_number(float value)
{
    return (int)(lc_bits(value + 0x1p23f) - lc_bits(0x1p23f));
}

/* What turns the sum of a box into its mean. */
LC_INLINE float lc_box_scale(int radius)
{
    return 1 / (float)((2 * radius + 1) * (2 * radius + 1));
}

/* The sum is converted in two exact halves, since most processors are slow to convert 64 bits. */
LC_INLINE float lc_box_mean(long long sum, float scale)
{
    int high = (int)((unsigned long long)sum >> 20), low = (int)sum & 0xfffff;
    return fmaf((float)high, 0x1p20f, (float)low) * scale;
}

#endif
