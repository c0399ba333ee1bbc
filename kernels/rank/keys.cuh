/* A key is a register that is compared in one instruction: one i32 sample, or two u8 or u16 samples
 * in its two halves. A u8 is the high byte of its half. The low byte may hold anything, since it
 * only decides between samples that are equal. */
#pragma once

#include "rank/rank.h"
#include "stage/sample.cuh"

template <typename T>
constexpr int samples_in_key = sizeof(T) == 4 ? 1 : 2;

/* Picks the least or the greatest, as Rank says, of keys that hold samples of type T. */
template <typename T, int Rank>
struct Extreme {
    static constexpr bool least = Rank == LC_RANK_LEAST;
    /* The key that changes no result. */
    static constexpr unsigned neutral = (least ? ~0u : 0) ^ (sizeof(T) == 4 ? 1u << 31 : 0);

    static LC_METHOD unsigned of(unsigned a, unsigned b)
    {
        if constexpr (sizeof(T) == 4)
            return least ? min((int)a, (int)b) : max((int)a, (int)b);
        else
            return least ? __vminu2(a, b) : __vmaxu2(a, b);
    }

    /* From sm_90 on, the assembler makes this one instruction. */
    static LC_METHOD unsigned of(unsigned a, unsigned b, unsigned c) { return of(of(a, b), c); }
};

/* The key of sample number i of `low`, and unless T is i32, of sample number j of `high`. */
template <typename T>
LC_INLINE unsigned make_key(const unsigned *low, int i, const unsigned *high, int j)
{
    if constexpr (sizeof(T) == 1)
        return __byte_perm(low[i / 4], high[j / 4], i % 4 * 0x11 + (4 + j % 4) * 0x1100);
    else if constexpr (sizeof(T) == 2)
        return __byte_perm(low[i / 2], high[j / 2], 0x5410 + i % 2 * 0x22 + j % 2 * 0x2200);
    else
        return low[i];
}

/* Packs N samples into words. Sample k is in key[k % Keys], in half number first_half + k / Keys.
 */
template <typename T, int N, int Keys>
LC_INLINE void pack_keys(const unsigned (&key)[Keys], int first_half,
                         unsigned (&word)[N * sizeof(T) / 4])
{
#pragma unroll
    for (int k = 0; k < N; k += 4 / sizeof(T)) {
        if constexpr (sizeof(T) == 4) {
            word[k] = key[k];
        } else if constexpr (sizeof(T) == 2) {
            int low = first_half + k / Keys, high = first_half + (k + 1) / Keys;
            word[k / 2] = __byte_perm(key[k % Keys], key[(k + 1) % Keys],
                                      0x5410 + low * 0x22 + high * 0x2200);
        } else {
            /* Each of these has two samples from the low halves, then two from the high halves. So
             * it serves two words, and the compiler makes it only once. */
            unsigned early = __byte_perm(key[k % Keys], key[(k + 1) % Keys], 0x7351);
            unsigned late = __byte_perm(key[(k + 2) % Keys], key[(k + 3) % Keys], 0x7351);
            int low = first_half + k / Keys, high = first_half + (k + 2) / Keys;
            word[k / 4] = __byte_perm(early, late, 0x5410 + low * 0x22 + high * 0x2200);
        }
    }
}
