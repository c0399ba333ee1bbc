/* Quicker ways to the bits that instructions of math/arith.h give. CUDA's division and square root
 * each test their arguments and branch, and take a slow way for 0, which flat parts of a picture
 * are full of. These test a whole row at once, and 0 is no exception. */
#pragma once

#include "math/arith.h"

/* For ints whose result cannot overflow. */
/* clang-format off */
LC_INLINE int add_small(int a, int b) { return a + b; }
LC_INLINE int subtract_small(int a, int b) { return a - b; }
LC_INLINE int multiply_small(int a, int b) { return a * b; }

LC_GPU_NOINLINE float any_quotient(float a, float b) { return lc_div(a, b); }
LC_GPU_NOINLINE float any_root(float a) { return lc_sqrt(a); }
/* clang-format on */

/* Whether `a` is 0, or is so far from both ends of a float's range that nothing below overflows or
 * underflows. */
LC_INLINE bool is_moderate(float a)
{
    return ((fabsf(a) >= 0x1p-60f) | (a == 0)) & (fabsf(a) <= 0x1p60f);
}

/* One step of Newton's method rounds a quotient correctly, if it starts from the rounded
 * reciprocal. The signs are placed so that a zero keeps its own. */
template <bool Whole, int P>
LC_INLINE void divide_all(const float (&a)[P], float b, float (&out)[P])
{
    float reciprocal = 1 / b;
    bool is_safe = (b >= 0x1p-30f) & (b <= 0x1p30f);
#pragma unroll
    for (int i = 0; i < P; i++) {
        float rough = a[i] * reciprocal;
        out[i] = fmaf(-fmaf(rough, b, -a[i]), reciprocal, rough);
        is_safe &= Whole || is_moderate(a[i]);
    }
    if (__builtin_expect(!is_safe, false))
#pragma unroll
        for (int i = 0; i < P; i++)
            out[i] = any_quotient(a[i], b);
}

template <int P>
LC_INLINE void take_roots(const float (&a)[P], float (&out)[P])
{
    bool is_safe = true;
#pragma unroll
    for (int i = 0; i < P; i++) {
        out[i] = sqrt_near(a[i], fmaxf(a[i], 0x1p-60f));
        is_safe &= ((a[i] >= 0x1p-60f) | (a[i] == 0)) & (a[i] < LC_INFINITY);
    }
    if (__builtin_expect(!is_safe, false))
#pragma unroll
        for (int i = 0; i < P; i++)
            out[i] = any_root(a[i]);
}
