/* Writing P neighbouring pixels of a target. */
#pragma once

#include "layout.h"
#include "sample.cuh"

constexpr unsigned ALL_LANES = 0xffffffffu;

LC_INLINE int lane_index()
{
    return threadIdx.x & 31; /* for blocks whose x is a multiple of 32 */
}

template <int Bytes>
LC_INLINE void store_words(u8 *at, const unsigned *word)
{
    if constexpr (Bytes == 16)
        *(uint4 *)at = uint4{word[0], word[1], word[2], word[3]};
    else if constexpr (Bytes == 8)
        *(uint2 *)at = uint2{word[0], word[1]};
    else
        *(unsigned *)at = word[0];
}

/* With three channels a lane has three vectors, so each store of a warp would fill a third of every
 * cache line that it touches, which costs RGB 40% of its speed. This deals the vectors of `Lanes`
 * neighbouring lanes out again, so that vector j of lane l is number j * Lanes + l of the run. As 3
 * and Lanes share no factor, a lane wants one first, one second and one third vector. */
template <int Lanes, int Words>
LC_INLINE void deal_thirds(unsigned (&word)[3 * Words])
{
    constexpr int turn = Lanes % 3; /* its own inverse, modulo 3 */
    int lane = lane_index() % Lanes, phase = lane % 3;
    unsigned got[3][Words];
#pragma unroll
    for (int r = 0; r < 3; r++) {
        int from = ((r + 3 - phase) * turn % 3 * Lanes + lane) / 3;
#pragma unroll
        for (int k = 0; k < Words; k++)
            got[r][k] = __shfl_sync(ALL_LANES, word[r * Words + k], from, Lanes);
    }
#pragma unroll
    for (int j = 0; j < 3; j++)
#pragma unroll
        for (int k = 0; k < Words; k++) {
            unsigned early = either(phase == 1, got[j * turn % 3][k], got[(j * turn + 1) % 3][k]);
            word[j * Words + k] = either(phase == 2, early, got[(j * turn + 2) % 3][k]);
        }
}

template <typename T, int Lanes, int N>
LC_INLINE void store_vectors(const lc_target &target, int offset, int y, bool together,
                             const typename Sample<T>::Value (&value)[N])
{
    constexpr int bytes = N * sizeof(T), unit = access_width(bytes);
    unsigned word[bytes / 4];
#pragma unroll
    for (int k = 0; k < bytes / 4; k++)
        word[k] = Sample<T>::pack(value + k * (4 / sizeof(T)));
    int step = unit;
    if constexpr (bytes == 3 * unit && Lanes > 1) {
        if (together) {
            deal_thirds<Lanes, unit / 4>(word);
            offset -= lane_index() % Lanes * 2 * unit;
            step = Lanes * unit;
        }
    }
    u8 *at = row_address(target.address + offset, target.pitch, y);
#pragma unroll
    for (int k = 0; k < bytes / unit; k++)
        if (offset + k * step >= target.begin && offset + k * step < target.end)
            store_words<unit>(at + k * step, word + k * unit / 4);
}

template <typename T, int N>
LC_INLINE void store_singly(const lc_target &target, int offset, int y,
                            const typename Sample<T>::Value (&value)[N])
{
    constexpr int size = sizeof(T);
    T *at = (T *)row_address(target.address + offset, target.pitch, y);
#pragma unroll
    for (int k = 0; k < N; k++)
        if (offset + k * size >= target.begin && offset + k * size < target.end)
            at[k] = Sample<T>::narrow(value[k]);
}

/* Stores N samples, rounded and saturated, `offset` bytes into row y: a multiple of their size.
 * Unless Clipped, target.begin is such a multiple too, and a last vector may end in the row's
 * padding. If `together`, the whole warp is here, and each `Lanes` of it have adjacent runs. */
template <typename T, bool Clipped, int Lanes, int N>
LC_INLINE void store_samples(const lc_target &target, int offset, int y, bool together,
                             const typename Sample<T>::Value (&value)[N])
{
    constexpr int bytes = N * sizeof(T);
    if constexpr (access_width(bytes) == 0) {
        store_singly<T>(target, offset, y, value);
    } else if constexpr (!Clipped) {
        store_vectors<T, Lanes>(target, offset, y, together, value);
    } else {
        int first = offset - lane_index() % Lanes * bytes;
        together = together && first >= target.begin && first + Lanes * bytes <= target.end;
        if (offset >= target.begin && offset + bytes <= target.end)
            store_vectors<T, Lanes>(target, offset, y, together, value);
        else
            store_singly<T>(target, offset, y, value);
    }
}
