/* Reading a run: P adjacent pixels of one row of a source. `fetch` only issues the loads,
 * and `realign` is the first to use their results, so a kernel can do other work while they
 * are in flight.
 *
 * A run may reach outside the image. It then reads on into the neighbouring row, or into the
 * LC_SLACK around the image, so those pixels are garbage but never fault. */
#pragma once

#include "stage/layout.h"
#include "stage/sample.cuh"

/* The address `offset` bytes into row y of a source. Unless Viewed, the map is the identity. */
template <bool Viewed>
LC_INLINE const u8 *source_row(const lc_source &source, int y, int offset = 0)
{
    return row_address(source.address + offset, source.pitch, Viewed ? lc_map_y(source.map, y) : y);
}

/* One load of 4, 8 or 16 bytes; or zeros, if it is not `wanted`. */
template <int Bytes>
LC_INLINE void load_words(unsigned *word, const u8 *at, bool wanted)
{
    if constexpr (Bytes == 16) {
        uint4 v = wanted ? __ldg((const uint4 *)at) : uint4{};
        word[0] = v.x, word[1] = v.y, word[2] = v.z, word[3] = v.w;
    } else if constexpr (Bytes == 8) {
        uint2 v = wanted ? __ldg((const uint2 *)at) : uint2{};
        word[0] = v.x, word[1] = v.y;
    } else {
        word[0] = wanted ? __ldg((const unsigned *)at) : 0;
    }
}

/* Loads P pixels that are Dx apart in the source, as aligned vectors of `unit` bytes. Unless
 * Shifted, x is a multiple of P. If the run may start inside a vector, one more vector is loaded,
 * and the bytes are then shifted into place in registers:
 *
 *     loaded      | . . a b | c d e f | g h . . |     `shift` is 2
 *     realigned   | a b c d | e f g h | */
template <typename T, int C, int P, int Dx, bool Shifted, bool Viewed>
struct VectorLoad {
    static constexpr int size = sizeof(T), pixel = C * size, stride = Dx < 0 ? -Dx : Dx;
    static constexpr int bytes = P * stride * pixel;
    static constexpr int unit = access_width(bytes) ? access_width(bytes) : bytes < 4 ? 4 : 8;
    static constexpr bool realigns = (Shifted || bytes % unit != 0) && pixel % unit != 0;
    static constexpr int words = ((bytes + unit - 1) / unit + realigns) * unit / 4;

    static constexpr int least_shift = pixel & -pixel; /* every shift is a multiple of this */
    static_assert(4 * words <= LC_SLACK);

    unsigned word[words];
    int shift;

    /* The offset in its row of the run's lowest byte. */
    static LC_METHOD int offset_of(const lc_source &source, int x)
    {
        return ((Shifted && Viewed ? source.map.x0 : 0) + Dx * (Dx < 0 ? x + P - 1 : x)) * pixel;
    }

    /* Clamped, so that a run far outside the image still reads within LC_SLACK of its row. */
    static LC_METHOD const u8 *first_vector(const lc_source &source, int x, int y)
    {
        int offset = realigns ? offset_of(source, x) & -unit : offset_of(source, x);
        return source_row<Viewed>(source, y,
                                  max(min(offset, source.width * pixel & -unit), -4 * words));
    }

    static LC_METHOD void prefetch(const lc_source &source, int x, int y)
    {
#pragma unroll
        for (int k = 0; k < bytes; k += 32)
            ::prefetch(first_vector(source, x, y) + k);
    }

    LC_METHOD void fetch(const lc_source &source, int x, int y)
    {
        const u8 *at = first_vector(source, x, y);
        shift = realigns ? (offset_of(source, x) & (unit - 1)) | (source.width & 1 << 31) : 0;
#pragma unroll
        for (int k = 0; k < words * 4; k += unit)
            load_words<unit>(word + k / 4, at + k, k < bytes || k < bytes + shift);
    }

    /* Moves every word down by Words, if `shift` has that bit set. */
    template <int Words>
    LC_METHOD void shift_words()
    {
        if constexpr (unit > 4 * Words && pixel % (8 * Words) != 0)
#pragma unroll
            for (int k = 0; k + Words < words; k++)
                word[k] = select_word(shift & 4 * Words, word[k], word[k + Words]);
    }

    LC_METHOD void realign()
    {
        if constexpr (realigns) {
            /* Pretend to use the last words. If nothing read one, the compiler would reuse its
             * register at once, which stalls until the load arrives. `shift` is never negative, but
             * `fetch` gave it the sign bit of the width, so the compiler cannot tell. */
#pragma unroll
            for (int k = words - least_shift / 4; k < words; k++)
                word[0] = select_word(shift < 0, word[0], word[k]);
            shift_words<2>();
            shift_words<1>();
            if constexpr (pixel % 4 != 0)
#pragma unroll
                for (int k = 0; 4 * k < bytes; k++)
                    word[k] = __funnelshift_r(word[k], word[k + 1], shift * 8);
        }
    }

    /* For a u8 run whose Dx is 1: each byte as the bits of a float, which is the sample times
     * 2^-149. That takes one instruction a sample, where a conversion takes two. */
    LC_METHOD void as_denormals(float (&out)[P * C])
    {
        realign();
#pragma unroll
        for (int k = 0; k < P * C; k++)
            out[k] = lc_float(__byte_perm(word[k / 4], 0, 0x4440 + k % 4));
    }

    LC_METHOD typename Sample<T>::Value at(int i, int c) const
    {
        int byte = (Dx < 0 ? P - 1 - i : i) * stride * pixel + c * size;
        return Sample<T>::unpack(word[byte / 4], byte % 4 / size);
    }

    /* A u8 sample as an integer. */
    LC_METHOD unsigned byte_at(int i, int c) const
    {
        int byte = (Dx < 0 ? P - 1 - i : i) * stride * pixel + c;
        return __byte_perm(word[byte / 4], 0, 0x4440 + byte % 4);
    }
};

/* Loads P pixels that are any distance apart, a sample at a time. */
template <typename T, int C, int P, bool Viewed>
struct ScalarLoad {
    T sample[P][C];

    static LC_METHOD void prefetch(const lc_source &, int, int) {}

    LC_METHOD void fetch(const lc_source &source, int x, int y)
    {
        const T *row = (const T *)source_row<Viewed>(source, y);
#pragma unroll
        for (int i = 0; i < P; i++) {
            int column =
                lc_iclamp(Viewed ? lc_map_x(source.map, x + i) : x + i, 0, source.width - 1);
#pragma unroll
            for (int c = 0; c < C; c++)
                sample[i][c] = __ldg(row + column * C + c);
        }
    }

    LC_METHOD void realign() {}

    LC_METHOD typename Sample<T>::Value at(int i, int c) const
    {
        return sample[i][c];
    }

    LC_METHOD unsigned byte_at(int i, int c) const
    {
        return sample[i][c];
    }
};

/* std::conditional, which NVRTC does not have. */
template <bool First, typename A, typename B>
struct Choose {
    typedef A Type;
};

template <typename A, typename B>
struct Choose<false, A, B> {
    typedef B Type;
};

/* The loader for one source. Dx is the map's dx, or 0 where that is known only at run time. */
template <typename T, int C, int P, int Dx, bool Shifted, bool Viewed>
using Load =
    typename Choose<(Dx != 0 && (P > 1 || C * sizeof(T) > 3)),
                    VectorLoad<T, C, P, Dx, Shifted, Viewed>, ScalarLoad<T, C, P, Viewed>>::Type;

/* Channel `c` of an entry of a lookup table, which is an image one row high. */
template <typename T, int C>
LC_INLINE typename Sample<T>::Value look_up(const lc_source &table, int index, int c)
{
    return __ldg((const T *)table.address + lc_iclamp(index, 0, table.width - 1) * C + c);
}

/* The table of a curve (csrc/expr/curves.h). It is read through the L1 cache, of which it takes 2
 * lines or 8, so it asks nothing of the skeleton around its stage. */
template <typename T>
struct alignas(128) Curve {
    T at[256];
};

template <typename T>
LC_INLINE typename Sample<T>::Value read_curve(const Curve<T> &curve, unsigned level)
{
    T entry = __ldg(curve.at + level);
#if __CUDA_ARCH__ < 860 /* where conversions are slow */
    if constexpr (sizeof(T) == 1)
        return Sample<T>::unpack(entry, 0);
#endif
    return entry;
}
