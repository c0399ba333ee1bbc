/* The four sample types: how each is held in registers, and packed into 32-bit words. */
#pragma once

#include "arith.h"
#include "ptx.cuh"

#define LC_METHOD __device__ __forceinline__

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef float f32;

/* unpack gives sample `i` of a word. pack makes a word from the samples at `v`, and narrow one
 * sample; both round and saturate. Bytes become floats inside the mantissa of 2^23, because the
 * conversion instruction runs at an eighth of the rate of an addition. */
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
    static LC_METHOD unsigned pack(const float *v) { return lc_bits(narrow(v[0])); }
    static LC_METHOD f32 narrow(float v) { return lc_canonical(v); }
};

/* The widest access, in bytes, that divides a run of this length; 0 if no whole word does. */
static constexpr __device__ int access_width(int bytes)
{
    return bytes == 0 ? 0 : bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : bytes % 4 == 0 ? 4 : 0;
}

/* Not a conditional expression, which the compiler would turn into an index and so into memory. */
LC_INLINE unsigned either(bool second, unsigned a, unsigned b)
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
