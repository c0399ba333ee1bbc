/* The instructions on whole numbers; math/arith.h lists them. Each has a result for all arguments:
 * arithmetic saturates to the range of an int, and shifts drop bits. */
#ifndef LC_KERNELS_MATH_INTEGERS_H
#define LC_KERNELS_MATH_INTEGERS_H

#include "math/portable.h"

/* clang-format off */
LC_INLINE int lc_iand(int a, int b) { return a & b; }
LC_INLINE int lc_ior(int a, int b) { return a | b; }
LC_INLINE int lc_ixor(int a, int b) { return a ^ b; }
LC_INLINE int lc_imin(int a, int b) { return a < b ? a : b; }
LC_INLINE int lc_imax(int a, int b) { return a > b ? a : b; }

/* A u8 or u16 sample as an int, and an int's low bits as such a sample. From 2^23 up, a float's low
 * bits count in ones, which spares a slow conversion. */
LC_INLINE int lc_to_int(float a) { return (int)(lc_bits(a + 0x1p23f) & 0xffff); }
LC_INLINE float lc_wrap_u8(int a) { return lc_float((a & 0xff) | 0x4b000000) - 0x1p23f; }
LC_INLINE float lc_wrap_u16(int a) { return lc_float((a & 0xffff) | 0x4b000000) - 0x1p23f; }

/* The end of an int's range that has the sign of `a`. */
LC_INLINE int lc_int_limit(int a) { return a >> 31 ^ 0x7fffffff; }
/* clang-format on */

/* Shifts left, or right if `count` is negative. A right shift keeps the sign. */
LC_INLINE int lc_lshift(int a, int count)
{
    int left = count > 31 ? 0 : (int)((unsigned)a << (count & 31));
    return count < 0 ? a >> -lc_imax(count, -31) : left;
}

LC_INLINE int lc_rshift(int a, int count)
{
    return lc_lshift(a, -lc_imax(count, -32));
}

LC_INLINE int lc_iadd(int a, int b)
{
    int sum = (int)((unsigned)a + (unsigned)b);
    return ((a ^ sum) & (b ^ sum)) < 0 ? lc_int_limit(a) : sum;
}

LC_INLINE int lc_isub(int a, int b)
{
    int difference = (int)((unsigned)a - (unsigned)b);
    return ((a ^ b) & (a ^ difference)) < 0 ? lc_int_limit(a) : difference;
}

LC_INLINE int lc_imul(int a, int b)
{
    long long product = (long long)a * b;
    return product == (int)product ? (int)product : lc_int_limit(a ^ b);
}

/* Lua's remainder, which has the sign of b. It is 0 if b is. */
LC_INLINE int lc_imod(int a, int b)
{
    int rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

/* The floor of a / b. Dividing by 0 saturates, and 0 / 0 is 0. */
LC_INLINE int lc_idiv(int a, int b)
{
    if (b == 0)
        return a ? lc_int_limit(a) : 0;
    return b == -1 ? lc_isub(0, a) : a / b - (a % b != 0 && (a ^ b) < 0);
}

#endif
