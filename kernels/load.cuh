/* Reading P neighbouring pixels of a source. fetch only issues the loads and settle first touches
 * their results, so a kernel can keep many in flight. A pixel beside the image has some value: a
 * run that crosses the end of a row reads on into the next, or into the image's LC_SLACK. */
#pragma once

#include "layout.h"
#include "sample.cuh"

/* Unless Viewed, the map is the identity. */
template <bool Viewed>
LC_INLINE const u8 *source_row(const lc_source &source, int y, int offset = 0)
{
    return row_address(source.address + offset, source.pitch, Viewed ? lc_map_y(source.map, y) : y);
}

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

/* Pixels Step apart, as whole aligned vectors. A Shifted run may start anywhere: it takes one
 * vector more, and slides the bytes into place in registers. Otherwise x is a multiple of P. */
template <typename T, int C, int P, int Step, bool Shifted, bool Viewed>
struct VectorSpan {
    static constexpr int size = sizeof(T), pixel = C * size, stride = Step < 0 ? -Step : Step;
    static constexpr int bytes = P * stride * pixel;
    static constexpr int unit = access_width(bytes) ? access_width(bytes) : bytes < 4 ? 4 : 8;
    static constexpr bool slides = (Shifted || bytes % unit != 0) && pixel % unit != 0;
    static constexpr int words = ((bytes + unit - 1) / unit + slides) * unit / 4;

    static constexpr int least_step = pixel & -pixel; /* that a run can be shifted by */
    static_assert(4 * words <= LC_SLACK);

    unsigned word[words];
    int shift;

    static LC_METHOD int offset_of(const lc_source &source, int x)
    {
        return ((Shifted && Viewed ? source.map.x0 : 0) + Step * (Step < 0 ? x + P - 1 : x)) *
               pixel;
    }

    static LC_METHOD const u8 *first_vector(const lc_source &source, int x, int y)
    {
        int offset = slides ? offset_of(source, x) & -unit : offset_of(source, x);
        return source_row<Viewed>(source, y,
                                  max(min(offset, source.width * pixel & -unit), -4 * words));
    }

    static LC_METHOD void hint(const lc_source &source, int x, int y)
    {
#pragma unroll
        for (int k = 0; k < bytes; k += 32)
            prefetch(first_vector(source, x, y) + k);
    }

    LC_METHOD void fetch(const lc_source &source, int x, int y)
    {
        const u8 *at = first_vector(source, x, y);
        shift = slides ? (offset_of(source, x) & (unit - 1)) | (source.width & 1 << 31) : 0;
#pragma unroll
        for (int k = 0; k < words * 4; k += unit)
            load_words<unit>(word + k / 4, at + k, k < bytes || k < bytes + shift);
    }

    template <int Words>
    LC_METHOD void slide()
    {
        if constexpr (unit > 4 * Words && pixel % (8 * Words) != 0)
#pragma unroll
            for (int k = 0; k + Words < words; k++)
                word[k] = either(shift & 4 * Words, word[k], word[k + Words]);
    }

    LC_METHOD void settle()
    {
        if constexpr (slides) {
            /* A word that nothing reads would have its register reused at once, which waits for the
             * load. The sign of `shift` is that of a width, but the compiler cannot know. */
#pragma unroll
            for (int k = words - least_step / 4; k < words; k++)
                word[0] = either(shift < 0, word[0], word[k]);
            slide<2>();
            slide<1>();
            if constexpr (pixel % 4 != 0)
#pragma unroll
                for (int k = 0; 4 * k < bytes; k++)
                    word[k] = __funnelshift_r(word[k], word[k + 1], shift * 8);
        }
    }

    /* Every sample of a u8 run whose Step is 1, times 2^-149. */
    LC_METHOD void as_denormals(float (&out)[P * C])
    {
        settle();
#pragma unroll
        for (int k = 0; k < P * C; k++)
            out[k] = lc_float(__byte_perm(word[k / 4], 0, 0x4440 + k % 4));
    }

    LC_METHOD typename Sample<T>::Value at(int i, int c) const
    {
        int byte = (Step < 0 ? P - 1 - i : i) * stride * pixel + c * size;
        return Sample<T>::unpack(word[byte / 4], byte % 4 / size);
    }
};

/* Pixels any distance apart, a sample at a time. */
template <typename T, int C, int P, bool Viewed>
struct ScalarSpan {
    T sample[P][C];

    static LC_METHOD void hint(const lc_source &, int, int) {}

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

    LC_METHOD void settle() {}

    LC_METHOD typename Sample<T>::Value at(int i, int c) const
    {
        return sample[i][c];
    }
};

template <bool First, typename A, typename B>
struct Choose {
    typedef A Type;
};

template <typename A, typename B>
struct Choose<false, A, B> {
    typedef B Type;
};

/* Step is the map's dx, or 0 where that is known only at run time. */
template <typename T, int C, int P, int Step, bool Shifted, bool Viewed>
using Span =
    typename Choose<(Step != 0 && (P > 1 || C * sizeof(T) > 3)),
                    VectorSpan<T, C, P, Step, Shifted, Viewed>, ScalarSpan<T, C, P, Viewed>>::Type;

/* Channel `c` of an entry of a table, which is an image one row high. */
template <typename T, int C>
LC_INLINE typename Sample<T>::Value look_up(const lc_source &table, int index, int c)
{
    return __ldg((const T *)table.address + lc_iclamp(index, 0, table.width - 1) * C + c);
}
