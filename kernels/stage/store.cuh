/* Writing P neighbouring pixels of a target. */
#pragma once

#include "stage/layout.h"
#include "stage/sample.cuh"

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

/* n / 3 for n from 0 to 127, without the wide multiplication that the compiler would use. */
LC_INLINE int third_of(int n)
{
    return n * 43 >> 7;
}

/* With three channels a lane has three adjacent vectors to store. Each store of a warp would then
 * fill only a third of every cache line that it touches, which costs RGB 40% of its speed. So each
 * `Lanes` neighbouring lanes exchange vectors, until slot j of lane l holds vector number j * Lanes
 * + l. With 4 lanes:
 *
 *               lane 0    lane 1    lane 2    lane 3
 *     before    0 1 2     3 4 5     6 7 8     9 10 11
 *     after     0 4 8     1 5 9     2 6 10    3 7 11
 *
 * As 3 and Lanes share no factor, a lane needs exactly one vector from slot 0, one from slot 1 and
 * one from slot 2 of the others. So three rounds of shuffles are enough. */
template <int Lanes, int Words>
LC_INLINE void shuffle_to_coalesce(unsigned (&word)[3 * Words])
{
    constexpr int inverse = Lanes % 3; /* of Lanes, modulo 3 */
    int lane = lane_index() % Lanes, residue = lane - 3 * third_of(lane);
    unsigned got[3][Words];
#pragma unroll
    for (int r = 0; r < 3; r++) {
        int first = residue == 0   ? r * inverse % 3 * Lanes
                    : residue == 1 ? (r + 2) * inverse % 3 * Lanes
                                   : (r + 1) * inverse % 3 * Lanes;
        int from = third_of(first + lane);
#pragma unroll
        for (int k = 0; k < Words; k++)
            got[r][k] = __shfl_sync(ALL_LANES, word[r * Words + k], from, Lanes);
    }
#pragma unroll
    for (int j = 0; j < 3; j++)
#pragma unroll
        for (int k = 0; k < Words; k++) {
            unsigned early =
                select_word(residue == 1, got[j * inverse % 3][k], got[(j * inverse + 1) % 3][k]);
            word[j * Words + k] = select_word(residue == 2, early, got[(j * inverse + 2) % 3][k]);
        }
}

/* Stores a run that is already packed into words, which it may reorder. */
template <int Lanes, int Words>
LC_INLINE void store_run(const lc_target &target, int offset, int y, bool together,
                         unsigned (&word)[Words])
{
    constexpr int bytes = 4 * Words, unit = access_width(bytes);
    int stride = unit;
    if constexpr (bytes == 3 * unit && Lanes > 1) {
        if (together) {
            shuffle_to_coalesce<Lanes, unit / 4>(word);
            offset -= lane_index() % Lanes * 2 * unit;
            stride = Lanes * unit;
        }
    }
    u8 *at = row_address(target.address + offset, target.pitch, y);
#pragma unroll
    for (int k = 0; k < bytes / unit; k++)
        if (offset + k * stride >= target.begin && offset + k * stride < target.end)
            store_words<unit>(at + k * stride, word + k * unit / 4);
}

template <typename T, int Lanes, int N>
LC_INLINE void store_vectors(const lc_target &target, int offset, int y, bool together,
                             const typename Sample<T>::Value (&value)[N])
{
    unsigned word[N * sizeof(T) / 4];
#pragma unroll
    for (int k = 0; k < N * sizeof(T) / 4; k++)
        word[k] = Sample<T>::pack(value + k * (4 / sizeof(T)));
    store_run<Lanes>(target, offset, y, together, word);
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

/* Stores N samples, rounded and saturated, `offset` bytes into row y. The offset is a multiple of
 * their total size. Unless Clipped, so is target.begin, and the last vector may run on into the
 * row's padding. `together` promises that the whole warp makes this call, and that each `Lanes`
 * neighbouring lanes have adjacent runs, so they may shuffle_to_coalesce. */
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
