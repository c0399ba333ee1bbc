/* Instructions that CUDA C++ has no spelling for. All inline PTX is in this file. */
#pragma once

#include "math/portable.h"

/* Four ints saturated to bytes, `a` lowest. From sm_86 on, the assembler merges this with a
 * rounding conversion before it, so two floats become two bytes in one instruction. */
LC_INLINE unsigned pack_bytes(int a, int b, int c, int d)
{
#if __CUDA_ARCH__ >= 720
    unsigned high, all;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(high) : "r"(d), "r"(c));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(all) : "r"(b), "r"(a), "r"(high));
    return all;
#else
    auto byte = [](int v) { return (unsigned)min(max(v, 0), 255); };
    return byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24;
#endif
}

/* The same bits as sqrtf, for 0 or for a number from 1 to 2^100. sqrtf itself branches to a slow
 * routine at 0, which is what every flat part of a picture gives. */
LC_INLINE float sqrt_of_whole(float x)
{
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x > 1 ? x : 1));
    float root = x * inverse;
    return fmaf(fmaf(-root, root, x), 0.5f * inverse, root);
}

/* sqrtf to within 2 ulps. */
LC_INLINE float rough_sqrt(float x)
{
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

/* first + y * pitch in one instruction, as a pointer that is known to be to global memory. */
LC_INLINE unsigned char *row_address(unsigned long long first, unsigned pitch, int y)
{
    unsigned long long address;
    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(y), "r"(pitch), "l"(first));
    return (unsigned char *)__cvta_global_to_generic(address);
}

/* Starts bringing a sector into the L2 cache. */
LC_INLINE void prefetch(const unsigned char *at)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(at)));
}

/* `a` rounded to even and saturated to 0..255; NaN gives 0. */
LC_INLINE unsigned to_byte(float a)
{
    unsigned byte;
    asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(a));
    return byte;
}
