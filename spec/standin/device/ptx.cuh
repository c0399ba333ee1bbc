/* Stands in for the product's ptx.cuh: a host version of each function that is inline PTX there. */
#pragma once

#include "portable.h"

LC_INLINE unsigned pack_bytes(int a, int b, int c, int d)
{
    auto byte = [](int v) { return (unsigned)(v < 0 ? 0 : v > 255 ? 255 : v); };
    return byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24;
}

LC_INLINE float sqrt_of_whole(float x) { return sqrtf(x); }

LC_INLINE unsigned char *global_pointer(unsigned long long address)
{
    return (unsigned char *)address;
}
