/* The four sample types: how each is held in registers, and packed into 32-bit words. */
#pragma once

#include "math/arith.h"
#include "math/ptx.cuh"

#define LC_METHOD __device__ __forceinline__

/* For a kernel's parameter. The compiler loads a small struct into registers when the kernel
 * starts; this makes it read each field where it is used, as it does with a large one. */
#if __CUDA_ARCH__ >= 700
#define LC_GRID_CONSTANT __grid_constant__
#else
#define LC_GRID_CONSTANT
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef float f32;

/* T is the type in memory, and Value the type in registers.
 *
 *   unpack(word, i)   sample `i` of a word
 *   pack(v)           a word made of the samples at `v`, rounded and saturated
 *   narrow(v)         one sample, likewise
 *
 * u8 and u16 become floats by placing their bits in the mantissa of 2^23 and subtracting 2^23,
 * because the conversion instruction runs at an eighth of the rate of an addition. */
template <typename T>
struct Sample;

template <>
struct Sample<u8> {
    typedef float Value;
    static LC_METHOD float unpack(unsigned word, int i)
    {
        return lc_float(__byte_perm(word, 0x4b000000u, 0x7440 + i)) - 0x1p23f;
    }
    static LC_METHOD unsigned pack(const float *v)
    {
        return pack_bytes(__float2int_rn(v[0]), __float2int_rn(v[1]), __float2int_rn(v[2]),
                          __float2int_rn(v[3]));
    }
    static LC_METHOD u8 narrow(float v) { return (u8)lc_bits(lc_biased(v, 255)); }
};

template <>
struct Sample<u16> {
    typedef float Value;
    static LC_METHOD float unpack(unsigned word, int i)
    {
        return lc_float(__byte_perm(word, 0x4b000000u, i ? 0x7432 : 0x7410)) - 0x1p23f;
    }
    static LC_METHOD unsigned pack(const float *v)
    {
        return __byte_perm(lc_bits(lc_biased(v[0], 65535)), lc_bits(lc_biased(v[1], 65535)),
                           0x5410);
    }
    static LC_METHOD u16 narrow(float v) { return (u16)lc_bits(lc_biased(v, 65535)); }
};

template <>
struct Sample<i32> {
    typedef int Value;
    static LC_METHOD int unpack(unsigned word, int) { return (int)word; }
    static LC_METHOD unsigned pack(const int *v) { return (unsigned)v[0]; }
    static LC_METHOD i32 narrow(int v) { return v; }
};

template <>
struct Sample<f32> {
    typedef float Value;
    static LC_METHOD float unpack(unsigned word, int) { return lc_float(word); }
    /* Chosen as ints. NVRTC stores a vector of words one at a time if it sees floats in them. */
    static LC_METHOD unsigned pack(const float *v)
    {
        return v[0] == v[0] ? lc_bits(v[0]) : lc_bits(LC_NAN);
    }
    static LC_METHOD f32 narrow(float v) { return lc_canonical(v); }
};

/* The widest access, in bytes, that divides a run of this length; 0 if no whole word does. */
static constexpr __device__ int access_width(int bytes)
{
    return bytes == 0 ? 0 : bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : bytes % 4 == 0 ? 4 : 0;
}

/* second ? b : a. The compiler would turn that expression, on two elements of an array, into an
 * indexed access, which moves the array from registers to local memory. */
LC_INLINE unsigned select_word(bool second, unsigned a, unsigned b)
{
    return __byte_perm(a, b, second ? 0x7654 : 0x3210);
}

/* A value as the 32 bits that hold it, and back. */
/* clang-format off */
LC_INLINE unsigned to_bits(float value) { return lc_bits(value); }
LC_INLINE unsigned to_bits(int value) { return (unsigned)value; }
LC_INLINE void from_bits(unsigned bits, float &value) { value = lc_float(bits); }
LC_INLINE void from_bits(unsigned bits, int &value) { value = (int)bits; }
/* clang-format on */
