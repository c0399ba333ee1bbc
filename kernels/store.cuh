/* Writing P neighbouring pixels of a target. */
#pragma once

#include "layout.h"
#include "sample.cuh"

template <typename T, int Bytes>
LC_INLINE void store_vector(u8 *at, const typename Sample<T>::Value *value)
{
    constexpr int n = 4 / sizeof(T);
    auto word = [&](int k) { return Sample<T>::pack(value + k * n); };
    if constexpr (Bytes == 16)
        *(uint4 *)at = uint4{word(0), word(1), word(2), word(3)};
    else if constexpr (Bytes == 8)
        *(uint2 *)at = uint2{word(0), word(1)};
    else
        *(unsigned *)at = word(0);
}

/* Stores N samples, rounded and saturated, `offset` bytes into row y: a multiple of their size.
 * Unless Clipped, the target owns whole rows, so a row's last vector may end in its padding. */
template <typename T, bool Clipped, int N>
LC_INLINE void store_samples(const lc_target &target, int offset, int y,
                             const typename Sample<T>::Value (&value)[N])
{
    constexpr int size = sizeof(T), unit = access_width(N * size);
    u8 *at = (u8 *)(target.address + (unsigned)y * target.pitch) + offset;
    if constexpr (unit != 0) {
        if (!Clipped || (offset >= target.begin && offset + N * size <= target.end)) {
#pragma unroll
            for (int k = 0; k < N * size; k += unit)
                if (offset + k < target.end)
                    store_vector<T, unit>(at + k, value + k / size);
            return;
        }
    }
#pragma unroll
    for (int k = 0; k < N; k++)
        if (offset + k * size >= target.begin && offset + k * size < target.end)
            ((T *)at)[k] = Sample<T>::narrow(value[k]);
}
