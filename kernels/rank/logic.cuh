/* Functions of three words, bit by bit. Each is one instruction, which the compiler would often not
 * find for itself. */
#pragma once

#include "math/ptx.cuh"

/* A function's table is its value for these three arguments. */
enum { BITS_A = 0xf0, BITS_B = 0xcc, BITS_C = 0xaa };

/* The bit that most of the three have. */
LC_INLINE unsigned majority_of(unsigned a, unsigned b, unsigned c)
{
    return bitwise<(BITS_A & BITS_B) | (BITS_A & BITS_C) | (BITS_B & BITS_C)>(a, b, c);
}

LC_INLINE unsigned parity_of(unsigned a, unsigned b, unsigned c)
{
    return bitwise<BITS_A ^ BITS_B ^ BITS_C>(a, b, c);
}

/* The bits of `a` where `mask` has ones, and those of `b` elsewhere. */
LC_INLINE unsigned choose_bits(unsigned mask, unsigned a, unsigned b)
{
    return bitwise<(BITS_A & BITS_B) | (~BITS_A & BITS_C)>(mask, a, b);
}

/* `mask`, with ones also where `a` and `b` differ. */
LC_INLINE unsigned mark_differences(unsigned mask, unsigned a, unsigned b)
{
    return bitwise<BITS_A | (BITS_B ^ BITS_C)>(mask, a, b);
}
