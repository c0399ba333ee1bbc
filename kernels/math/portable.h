/* What lets one header compile as C11 for the CPU and as CUDA C++ for the GPU.
 *
 * Both compilers run with contraction off and denormals kept, so + - * /, sqrtf, fmaf, fabsf,
 * floorf, rintf and fmodf give the same bits on both. Nothing else from libm does. */
#ifndef LC_KERNELS_MATH_PORTABLE_H
#define LC_KERNELS_MATH_PORTABLE_H

#ifdef __CUDACC__

#define LC_INLINE static __device__ __forceinline__
/* For long functions. Inlining one into a kernel that is unrolled over 48 samples would make
 * the compile slow. */
#define LC_GPU_NOINLINE static __device__ __noinline__

LC_INLINE unsigned lc_bits(float value)
{
    return __float_as_uint(value);
}

LC_INLINE float lc_float(unsigned bits)
{
    return __uint_as_float(bits);
}

LC_INLINE unsigned long long lc_double_bits(double value)
{
    return __double_as_longlong(value);
}

#else

#include <math.h>
#include <string.h>

#define LC_INLINE static inline __attribute__((always_inline))
#define LC_GPU_NOINLINE LC_INLINE

LC_INLINE unsigned lc_bits(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

LC_INLINE float lc_float(unsigned bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

LC_INLINE unsigned long long lc_double_bits(double value)
{
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif

#define LC_INFINITY lc_float(0x7f800000u)
/* The one NaN that is ever stored. */
#define LC_NAN lc_float(0x7fc00000u)

#endif
