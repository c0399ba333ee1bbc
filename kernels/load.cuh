/* Reading P neighbouring pixels of a source. fetch only issues the loads and settle first touches
 * their results, so a kernel can keep many in flight. A pixel beside the image has some value, and
 * costs no access outside its row. */
#pragma once

#include "layout.h"
#include "sample.cuh"

LC_INLINE const u8 *source_row(const lc_source &source, int y)
{
    return row_address(source.address, source.pitch, lc_map_y(source.map, y));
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
template <typename T, int C, int P, int Step, bool Shifted>
struct VectorSpan {
    static constexpr int size = sizeof(T), pixel = C * size, stride = Step < 0 ? -Step : Step;
    static constexpr int bytes = P * stride * pixel;
    static constexpr int unit = access_width(bytes) ? access_width(bytes) : bytes < 4 ? 4 : 8;
    static constexpr bool slides = (Shifted || bytes % unit != 0) && pixel % unit != 0;
    static constexpr int words = ((bytes + unit - 1) / unit + slides) * unit / 4;

    unsigned word[words];
    int shift;

    LC_METHOD void fetch(const lc_source &source, int x, int y)
    {
        int offset = ((Shifted ? source.map.x0 : 0) + Step * (Step < 0 ? x + P - 1 : x)) * pixel;
        shift = slides ? offset & (unit - 1) : 0;
        offset -= shift;
        const u8 *at = source_row(source, y) + offset;
#pragma unroll
        for (int k = 0; k < words * 4; k += unit) {
            bool inside = (unsigned)(offset + k) < (unsigned)(source.width * pixel);
            load_words<unit>(word + k / 4, at + k, inside && (k < bytes || k < bytes + shift));
        }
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
            slide<2>();
            slide<1>();
            if constexpr (pixel % 4 != 0)
#pragma unroll
                for (int k = 0; 4 * k < bytes; k++)
                    word[k] = __funnelshift_r(word[k], word[k + 1], shift * 8);
        }
    }

    LC_METHOD typename Sample<T>::Value at(int i, int c) const
    {
        int byte = (Step < 0 ? P - 1 - i : i) * stride * pixel + c * size;
        return Sample<T>::unpack(word[byte / 4], byte % 4 / size);
    }
};

/* Pixels any distance apart, a sample at a time. */
template <typename T, int C, int P>
struct ScalarSpan {
    T sample[P][C];

    LC_METHOD void fetch(const lc_source &source, int x, int y)
    {
        const T *row = (const T *)source_row(source, y);
#pragma unroll
        for (int i = 0; i < P; i++) {
            int column = lc_iclamp(lc_map_x(source.map, x + i), 0, source.width - 1);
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
template <typename T, int C, int P, int Step, bool Shifted>
using Span = typename Choose<(Step != 0 && (P > 1 || C * sizeof(T) > 3)),
                             VectorSpan<T, C, P, Step, Shifted>, ScalarSpan<T, C, P>>::Type;

/* Channel `c` of an entry of a table, which is an image one row high. */
template <typename T, int C>
LC_INLINE typename Sample<T>::Value look_up(const lc_source &table, int index, int c)
{
    return __ldg((const T *)table.address + lc_iclamp(index, 0, table.width - 1) * C + c);
}
