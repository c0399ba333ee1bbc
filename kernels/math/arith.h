/* The instruction set: everything that lucida does to a sample. Both back ends compile this file,
 * so they give the same bits. u8 and u16 samples travel as floats, which hold them exactly; only
 * i32 samples, coordinates and truth values are ints. */
#ifndef LC_KERNELS_MATH_ARITH_H
#define LC_KERNELS_MATH_ARITH_H

#include "math/elementary.h"
#include "math/integers.h"
#ifdef __CUDACC__
#include "math/ptx.cuh"
#endif

/* clang-format off */
LC_INLINE float lc_add(float a, float b) { return a + b; }
LC_INLINE float lc_sub(float a, float b) { return a - b; }
LC_INLINE float lc_mul(float a, float b) { return a * b; }
LC_INLINE float lc_div(float a, float b) { return a / b; }
LC_INLINE float lc_floor_div(float a, float b) { return floorf(a / b); }
LC_INLINE float lc_fma(float a, float b, float c) { return fmaf(a, b, c); }
LC_INLINE float lc_neg(float a) { return -a; }
LC_INLINE float lc_abs(float a) { return fabsf(a); }
LC_INLINE float lc_sqrt(float a) { return sqrtf(a); }
LC_INLINE float lc_floor(float a) { return floorf(a); }
LC_INLINE float lc_round(float a) { return rintf(a); }

/* Spelt as comparisons, because libraries differ over fminf(0, -0). */
LC_INLINE float lc_min(float a, float b) { return a < b || b != b ? a : b; }
LC_INLINE float lc_max(float a, float b) { return a > b || b != b ? a : b; }
LC_INLINE float lc_clamp(float a, float lo, float hi) { return a < lo ? lo : a > hi ? hi : a; }
LC_INLINE int lc_iclamp(int a, int lo, int hi) { return a < lo ? lo : a > hi ? hi : a; }

LC_INLINE int lc_lt(float a, float b) { return a < b; }
LC_INLINE int lc_le(float a, float b) { return a <= b; }
LC_INLINE int lc_eq(float a, float b) { return a == b; }
LC_INLINE int lc_ilt(int a, int b) { return a < b; }
LC_INLINE int lc_ile(int a, int b) { return a <= b; }
LC_INLINE int lc_ieq(int a, int b) { return a == b; }
LC_INLINE float lc_select(int mask, float a, float b) { return mask ? a : b; }
LC_INLINE int lc_iselect(int mask, int a, int b) { return mask ? a : b; }

LC_INLINE float lc_to_float(int a) { return (float)a; }
/* a - b, with the sign of the exact difference, which (float)a - b may not have. */
LC_INLINE float lc_difference(int a, float b) { return (float)((double)a - (double)b); }
/* The top 24 bits as a fraction in [0, 1). */
LC_INLINE float lc_fraction(int a) { return (float)(int)((unsigned)a >> 8) * 0x1p-24f; }
/* clang-format on */

/* Turns C's remainder m into Lua's, which takes the sign of the divisor. */
LC_INLINE float lc_with_sign_of_divisor(float m, float b)
{
    return ((m > 0) & (b < 0)) | ((m < 0) & (b > 0)) ? m + b : m;
}

LC_INLINE int lc_has_small_quotient(float a, float b)
{
    return (fabsf(a) < fabsf(b) * 0x1p22f) & (fabsf(b) < LC_INFINITY);
}

/* lc_mod where lc_has_small_quotient. The rounded quotient's floor is right or one too large, and
 * either way the fused multiply-add is exact. */
LC_INLINE float lc_quick_mod(float a, float b)
{
    float m = fmaf(-floorf(fabsf(a) / fabsf(b)), fabsf(b), fabsf(a));
    return lc_with_sign_of_divisor(lc_flip_sign(m < 0 ? m + fabsf(b) : m, lc_bits(a)), b);
}

/* Lua's remainder. */
LC_GPU_NOINLINE float lc_mod(float a, float b)
{
    return lc_has_small_quotient(a, b) ? lc_quick_mod(a, b)
                                       : lc_with_sign_of_divisor(fmodf(a, b), b);
}

/* Saturates `a` to 0..top and adds 2^23. The addition rounds to the nearest integer, ties to even,
 * and leaves that integer in the float's low bits. */
LC_INLINE float lc_biased(float a, float top)
{
    a = a > 0 ? a : 0; /* NaN and -0 become 0 too */
    return (a < top ? a : top) + 0x1p23f;
}

/* These three round to the nearest integer, ties to even, and saturate to the type's range.
 * NaN gives 0. */
LC_INLINE float lc_saturate_u8(float a)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860 /* where both conversions run at full rate */
    return (float)to_byte(a);
#else
    return lc_biased(a, 255) - 0x1p23f;
#endif
}

LC_INLINE float lc_saturate_u16(float a)
{
    return lc_biased(a, 65535) - 0x1p23f;
}

LC_INLINE int lc_saturate_i32(float a)
{
    float inside = a > -0x1p31f && a < 0x1p31f ? a : 0;
    return a >= 0x1p31f ? 0x7fffffff : a <= -0x1p31f ? -0x7fffffff - 1 : (int)rintf(inside);
}

/* Replaces any NaN with LC_NAN, because processors disagree on a NaN's bits. Every store of an f32
 * sample does this. */
LC_INLINE float lc_canonical(float a)
{
    return a == a ? a : LC_NAN;
}

/* A float's rank: an int that sorts as the float does, with -0 below 0 and NaN above all else.
 * lc_from_rank is the inverse. */
LC_INLINE int lc_to_rank(float a)
{
    int bits = (int)lc_bits(lc_canonical(a));
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

LC_INLINE float lc_from_rank(int rank)
{
    return lc_float((unsigned)(rank < 0 ? rank ^ 0x7fffffff : rank));
}

/* The distance |a - b|, minus 2^31 so that it always fits in an int. */
LC_INLINE int lc_distance(int a, int b)
{
    return (int)((a > b ? (unsigned)a - (unsigned)b : (unsigned)b - (unsigned)a) ^ 0x80000000u);
}

/* Mixes `b` into the state `a`; each bit of either changes about half of the result's. */
LC_INLINE int lc_hash(int a, int b)
{
    unsigned h = (unsigned)a ^ ((unsigned)b + 1) * 0x9e3779b1u;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return (int)(h ^ h >> 16);
}

/* Each line gives an instruction's opcode, its function, and the types of its result and arguments.
 * The opcodes, the CUDA printer and the CPU's loops all come from this list. */
#define LC_INSTRUCTIONS(UNARY, BINARY, TERNARY)                                                    \
    BINARY(ADD, lc_add, float, float, float)                                                       \
    BINARY(SUB, lc_sub, float, float, float)                                                       \
    BINARY(MUL, lc_mul, float, float, float)                                                       \
    BINARY(DIV, lc_div, float, float, float)                                                       \
    BINARY(FLOOR_DIV, lc_floor_div, float, float, float)                                           \
    BINARY(MOD, lc_mod, float, float, float)                                                       \
    BINARY(POW, lc_pow, float, float, float)                                                       \
    BINARY(ATAN2, lc_atan2, float, float, float)                                                   \
    BINARY(MINIMUM, lc_min, float, float, float)                                                   \
    BINARY(MAXIMUM, lc_max, float, float, float)                                                   \
    TERNARY(FMA, lc_fma, float, float, float, float)                                               \
    UNARY(NEG, lc_neg, float, float)                                                               \
    UNARY(ABS, lc_abs, float, float)                                                               \
    UNARY(SQRT, lc_sqrt, float, float)                                                             \
    UNARY(CBRT, lc_cbrt, float, float)                                                             \
    UNARY(SRGB_POWER, lc_srgb_power, float, float)                                                 \
    UNARY(SRGB_LEVEL, lc_srgb_level, float, float)                                                 \
    UNARY(FLOOR, lc_floor, float, float)                                                           \
    UNARY(ROUND, lc_round, float, float)                                                           \
    UNARY(EXP, lc_exp, float, float)                                                               \
    UNARY(LOG, lc_log, float, float)                                                               \
    UNARY(SIN, lc_sin, float, float)                                                               \
    UNARY(COS, lc_cos, float, float)                                                               \
    TERNARY(CLAMP, lc_clamp, float, float, float, float)                                           \
    TERNARY(ICLAMP, lc_iclamp, int, int, int, int)                                                 \
    BINARY(LT, lc_lt, int, float, float)                                                           \
    BINARY(LE, lc_le, int, float, float)                                                           \
    BINARY(EQ, lc_eq, int, float, float)                                                           \
    BINARY(ILT, lc_ilt, int, int, int)                                                             \
    BINARY(ILE, lc_ile, int, int, int)                                                             \
    BINARY(IEQ, lc_ieq, int, int, int)                                                             \
    BINARY(IAND, lc_iand, int, int, int)                                                           \
    BINARY(IOR, lc_ior, int, int, int)                                                             \
    BINARY(IXOR, lc_ixor, int, int, int)                                                           \
    BINARY(LSHIFT, lc_lshift, int, int, int)                                                       \
    BINARY(RSHIFT, lc_rshift, int, int, int)                                                       \
    BINARY(IADD, lc_iadd, int, int, int)                                                           \
    BINARY(ISUB, lc_isub, int, int, int)                                                           \
    BINARY(IMUL, lc_imul, int, int, int)                                                           \
    BINARY(IDIV, lc_idiv, int, int, int)                                                           \
    BINARY(IMOD, lc_imod, int, int, int)                                                           \
    BINARY(IMIN, lc_imin, int, int, int)                                                           \
    BINARY(IMAX, lc_imax, int, int, int)                                                           \
    TERNARY(SELECT, lc_select, float, int, float, float)                                           \
    TERNARY(ISELECT, lc_iselect, int, int, int, int)                                               \
    UNARY(TO_FLOAT, lc_to_float, float, int)                                                       \
    UNARY(TO_INT, lc_to_int, int, float)                                                           \
    UNARY(WRAP_U8, lc_wrap_u8, float, int)                                                         \
    UNARY(WRAP_U16, lc_wrap_u16, float, int)                                                       \
    BINARY(DIFFERENCE, lc_difference, float, int, float)                                           \
    UNARY(SATURATE_U8, lc_saturate_u8, float, float)                                               \
    UNARY(SATURATE_U16, lc_saturate_u16, float, float)                                             \
    UNARY(SATURATE_I32, lc_saturate_i32, int, float)                                               \
    UNARY(TO_RANK, lc_to_rank, int, float)                                                         \
    UNARY(FROM_RANK, lc_from_rank, float, int)                                                     \
    BINARY(DISTANCE, lc_distance, int, int, int)                                                   \
    BINARY(HASH, lc_hash, int, int, int)                                                           \
    UNARY(FRACTION, lc_fraction, float, int)

#endif
