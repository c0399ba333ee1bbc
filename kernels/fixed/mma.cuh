/* A warp's product of two matrices of bytes, in exact integers: D += A B, where A is 16 rows by 32
 * and B is 32 by 8 columns. Every lane of the warp must call it.
 *
 * The lanes form eight groups of four. Lane t of group g holds
 *
 *     of A   a.x: row g, entries 4t to 4t + 3      a.z: row g, entries 16 + 4t to 16 + 4t + 3
 *            a.y: row g + 8, likewise              a.w: row g + 8, likewise
 *     of B   b0: column g, entries 4t to 4t + 3    b1: column g, entries 16 + 4t to 16 + 4t + 3
 *     of D   d[0], d[1]: row g, columns 2t and 2t + 1     d[2], d[3]: row g + 8, likewise
 *
 * From sm_80 this is one instruction of the tensor cores, and on sm_75 four. Older cards fetch each
 * row and column by shuffle. The sums are the same on all. */
#pragma once

#include "stage/store.cuh"

LC_INLINE int lane_group()
{
    return lane_index() / 4;
}

LC_INLINE int lane_in_group()
{
    return lane_index() % 4;
}

/* The same for an A of 16 by 16 and a B of 16 by 8: only a.x, a.y and b0. */
template <bool SignedA = false, bool SignedB = false>
LC_INLINE void multiply_half(int (&d)[4], unsigned upper, unsigned lower, unsigned b)
{
#if __CUDA_ARCH__ >= 800
    mma_16x8x16<SignedA, SignedB>(d, upper, lower, b);
#elif __CUDA_ARCH__ >= 750
    mma_8x8x16<SignedA, SignedB>(d[0], d[1], upper, b);
    mma_8x8x16<SignedA, SignedB>(d[2], d[3], lower, b);
#else
#pragma unroll 1
    for (int t = 0; t < 4; t++) {
        unsigned row[2], column[2];
#pragma unroll
        for (int i = 0; i < 2; i++) {
            row[i] = __shfl_sync(ALL_LANES, i ? lower : upper, t, 4);
            column[i] = __shfl_sync(ALL_LANES, b, 4 * (2 * lane_in_group() + i) + t);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            d[i] = dot_bytes<SignedA, SignedB>(row[i / 2], column[i % 2], d[i]);
    }
#endif
}

template <bool SignedA = false, bool SignedB = false>
LC_INLINE void multiply(int (&d)[4], uint4 a, unsigned b0, unsigned b1)
{
#if __CUDA_ARCH__ >= 800
    mma_16x8x32<SignedA, SignedB>(d, a, b0, b1);
#else
    multiply_half<SignedA, SignedB>(d, a.x, a.y, b0);
    multiply_half<SignedA, SignedB>(d, a.z, a.w, b1);
#endif
}
