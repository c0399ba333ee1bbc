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
/* clang-format on */

template <int P>
struct Row {
    float at[P];
};

template <float (*Function)(float, float), int P>
LC_GPU_NOINLINE Row<P> call_for_row(Row<P> row, float b)
{
#pragma unroll
    for (int i = 0; i < P; i++)
        row.at[i] = Function(row.at[i], b);
    return row;
}

/* out[i] = Function(a[i], b), in one call. */
template <float (*Function)(float, float), int P>
LC_INLINE void out_of_line(const float (&a)[P], float b, float (&out)[P])
{
    Row<P> row;
#pragma unroll
    for (int i = 0; i < P; i++)
        row.at[i] = a[i];
    row = call_for_row<Function>(row, b);
#pragma unroll
    for (int i = 0; i < P; i++)
        out[i] = row.at[i];
}

/* clang-format off */
LC_INLINE float root_of_first(float a, float) { return lc_sqrt(a); }
LC_INLINE float exp_of_first(float a, float) { return lc_exp_of_pair(a, 0); }
/* clang-format on */

template <int P>
LC_INLINE void exponentiate(const float (&a)[P], float (&out)[P])
{
    out_of_line<exp_of_first>(a, 0, out);
}

/* Whether `a` is 0, or is so far from both ends of a float's range that nothing below overflows or
 * underflows. */
LC_INLINE bool is_moderate(float a)
{
    return ((fabsf(a) >= 0x1p-60f) | (a == 0)) & (fabsf(a) <= 0x1p60f);
}

/* Whether it has so few bits that its product with a whole number below 2^16 is exact. */
LC_INLINE bool is_short(float a)
{
    return ((lc_bits(a) & 0xffff) == 0) & (fabsf(a) <= 0x1p30f);
}

LC_INLINE bool is_small_whole(float a)
{
    return (a == floorf(a)) & (fabsf(a) <= 65535);
}

LC_INLINE bool is_usual_divisor(float b)
{
    return (b >= 0x1p-30f) & (b <= 0x1p30f);
}

/* a / b, if is_moderate(a) and is_usual_divisor(b). One step of Newton's method rounds a quotient
 * correctly, if it starts from the rounded reciprocal. The signs are placed so that a zero keeps
 * its own. */
LC_INLINE float usual_quotient(float a, float b)
{
    float reciprocal = 1 / b, rough = a * reciprocal;
    return fmaf(-fmaf(rough, b, -a), reciprocal, rough);
}

/* If Neat, `b` is known to be usual. */
template <bool Whole, bool Neat, int P>
LC_INLINE void divide_all(const float (&a)[P], float b, float (&out)[P])
{
    bool is_safe = Neat || is_usual_divisor(b);
#pragma unroll
    for (int i = 0; i < P; i++) {
        out[i] = usual_quotient(a[i], b);
        is_safe &= Whole || is_moderate(a[i]);
    }
    if (__builtin_expect(!is_safe, false))
        out_of_line<lc_div>(a, b, out);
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
        out_of_line<root_of_first>(a, 0, out);
}

/* The root of a whole number is never so near a half that its last bits decide how it rounds. */
template <bool Whole>
LC_INLINE float root_for_byte(float a)
{
    return Whole ? rough_sqrt(a) : sqrt_for_byte(a);
}
