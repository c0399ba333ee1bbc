/* The small filters, as Windows for kernels/filters/strip.cuh: P pixels of C channels
 * for each lane. */
#pragma once

#include "filters/combine.cuh"
#include "filters/strip.cuh"

/* Which taps and weights of an lc_stencil each channel uses. */
template <int RX, int RY, bool PerChannel, int Insets>
struct TapLayout {
    static constexpr int x_radius = RX, y_radius = RY;
    static LC_METHOD bool has_column(int c, int i)
    {
        return i >= lc_x_inset(Insets, c) && i <= 2 * RX - lc_x_inset(Insets, c);
    }
    static LC_METHOD bool has_row(int c, int j)
    {
        return j >= lc_y_inset(Insets, c) && j <= 2 * RY - lc_y_inset(Insets, c);
    }
    static LC_METHOD float weight(const lc_stencil &stencil, int c, int index)
    {
        return stencil.weights[(PerChannel ? c * LC_STENCIL_WEIGHTS : 0) + index];
    }
};

/* Keeps the partial totals of the next 2R result rows, rather than the last 2R input rows. Adding a
 * new row reads partial[j + 1] and writes partial[j], so the window slides with no register moves
 * and no unrolling. */
template <typename Value, int P, int C, typename Layout, int How, int RowWeights = 0>
struct Separable {
    static constexpr int RX = Layout::x_radius, R = Layout::y_radius, HELD = R > 0 ? 2 * R : 1;
    typedef Combine<How, true> Taps;
    typedef typename Choose<How == LC_SUM, float, Value>::Type Result;
    static constexpr int channels = C, pixels = P, x_radius = RX, y_radius = R;
    typename Taps::Total partial[HELD][P * C];

    LC_METHOD void push(const lc_stencil &stencil, const Value (&row)[P * C], RowPlace,
                        Result (&out)[P * C])
    {
        auto add = [&](typename Taps::Total total, int c, int tap, auto value) {
            return Layout::has_row(c, tap)
                       ? Taps::add(total, Layout::weight(stencil, c, tap), value)
                       : total;
        };
        typename Taps::Total column[P * C], wide[(P + 2 * RX) * C];
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            column[k] = add(R > 0 ? partial[0][k] : Taps::start(), k % C, 2 * R, row[k]);
#pragma unroll
            for (int j = 0; j < 2 * R; j++)
                partial[j][k] = add(j + 1 < 2 * R ? partial[(j + 1) % HELD][k] : Taps::start(),
                                    k % C, 2 * R - 1 - j, row[k]);
        }
        add_halo<P, C, RX>(column, wide);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            auto total = Taps::start();
#pragma unroll
            for (int i = 0; i <= 2 * RX; i++)
                if (Layout::has_column(k % C, i))
                    total = Taps::add(total, Layout::weight(stencil, k % C, RowWeights + i),
                                      wide[k + i * C]);
            Taps::end(total, out[k]);
        }
    }
};

/* Keeps the last R input rows too, since the blurred row that a push gives is R rows old. */
template <typename Value, int P, int C, typename Layout>
struct Sharpen : Separable<Value, P, C, Layout, LC_SUM> {
    static constexpr int R = Layout::x_radius;
    float recent[R][P * C];

    LC_METHOD void push(const lc_stencil &stencil, const Value (&row)[P * C], RowPlace at,
                        float (&out)[P * C])
    {
        Separable<Value, P, C, Layout, LC_SUM>::push(stencil, row, at, out);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            out[k] = lc_sharpened(recent[0][k], out[k], stencil.amount);
#pragma unroll
            for (int j = 0; j < R; j++)
                recent[j][k] = j + 1 < R ? recent[(j + 1) % R][k] : row[k];
        }
    }
};

/* A weight for each tap. It keeps partial totals, as Separable does. */
template <typename Value, int P, int C, typename Layout, int How>
struct Dense {
    static constexpr int RX = Layout::x_radius, RY = Layout::y_radius;
    typedef Combine<How, true> Taps;
    typedef typename Choose<How == LC_SUM, float, Value>::Type Result;
    static constexpr int channels = C, pixels = P, x_radius = RX, y_radius = RY;
    typename Taps::Total partial[2 * RY + 1][P * C];

    LC_METHOD void push(const lc_stencil &stencil, const Value (&row)[P * C], RowPlace,
                        Result (&out)[P * C])
    {
        Value wide[(P + 2 * RX) * C];
        add_halo<P, C, RX>(row, wide);
#pragma unroll
        for (int j = 0; j <= 2 * RY; j++) {
            int tap_row = 2 * RY - j;
#pragma unroll
            for (int k = 0; k < P * C; k++) {
                auto total = j < 2 * RY ? partial[(j + 1) % (2 * RY + 1)][k] : Taps::start();
#pragma unroll
                for (int i = 0; i <= 2 * RX; i++) {
                    float weight = Layout::weight(stencil, k % C, tap_row * (2 * RX + 1) + i);
                    if (Layout::has_row(k % C, tap_row) && Layout::has_column(k % C, i) &&
                        (How == LC_SUM || weight != 0))
                        total = Taps::add(total, weight, wide[k + i * C]);
                }
                partial[j][k] = total;
            }
        }
#pragma unroll
        for (int k = 0; k < P * C; k++)
            Taps::end(partial[0][k], out[k]);
    }
};

/* The gradient's length. `Integers` says that the input came from an integer type, so the square is
 * an integer too. `Approximate` is for a result that is then rounded to u8: in that range the root
 * of an integer is at least 1/2048 from any rounding boundary (n + 1/2), so an approximate root
 * rounds to the same byte. */
template <typename Value, int P, int C, bool Integers, bool Approximate>
struct Sobel {
    typedef float Result;
    static constexpr int channels = C, pixels = P, x_radius = 1, y_radius = 1;
    float above[P * C], middle[P * C];

    LC_METHOD void push(const lc_stencil &, const Value (&row)[P * C], RowPlace,
                        Result (&out)[P * C])
    {
        float sum[P * C], rise[P * C], sums[(P + 2) * C], rises[(P + 2) * C];
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            sum[k] = lc_smooth(above[k], middle[k], (float)row[k]);
            rise[k] = (float)row[k] - above[k];
            above[k] = middle[k];
            middle[k] = (float)row[k];
        }
        add_halo<P, C, 1>(sum, sums);
        add_halo<P, C, 1>(rise, rises);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            float gx = sums[k + 2 * C] - sums[k];
            float gy = lc_smooth(rises[k], rises[k + C], rises[k + 2 * C]);
            float square = fmaf(gx, gx, gy * gy);
            out[k] = Approximate ? rough_sqrt(square)
                     : Integers  ? sqrt_of_whole(square)
                                 : sqrtf(square);
        }
    }
};

/* The same for a u8 input, whose sums and squares are all exact, so that any order gives the same
 * bits. The window is four overlapping boxes of 2x2 pixels. If p and q are the differences between
 * the sums of opposite boxes, then gx = p + q and gy = p - q, so gx^2 + gy^2 = 2 (p^2 + q^2). */
template <int P, int C, bool Approximate>
struct SobelOfBytes {
    typedef float Result;
    static constexpr int channels = C, pixels = P, x_radius = 1, y_radius = 1;
    float pairs[(P + 1) * C], boxes[(P + 1) * C]; /* those that end on the row before */

    LC_METHOD void push(const lc_stencil &, const float (&row)[P * C], RowPlace,
                        Result (&out)[P * C])
    {
        float wide[(P + 2) * C], lower[(P + 1) * C];
        add_halo<P, C, 1>(row, wide);
#pragma unroll
        for (int k = 0; k < (P + 1) * C; k++) {
            float pair = wide[k] + wide[k + C];
            lower[k] = pairs[k] + pair;
            pairs[k] = pair;
        }
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            float p = lower[k + C] - boxes[k], q = boxes[k + C] - lower[k];
            float square = 2 * fmaf(p, p, q * q);
            out[k] = Approximate ? rough_sqrt(square) : sqrt_of_whole(square);
        }
#pragma unroll
        for (int k = 0; k < (P + 1) * C; k++)
            boxes[k] = lower[k];
    }
};

/* Sorts each column of three once, into low, mid and high. The median of nine is then the median of
 * the greatest low, the median mid and the least high of three adjacent columns.
 *
 * Paired is for u8. The top 16 bits of a float hold a u8 exactly and sort as it does, so one word
 * can carry pixels i and i + P / 2, and each 16x2 instruction serves both. */
template <typename Value, int P, int C, bool Paired>
struct MedianOfNine {
    typedef Value Result;
    static constexpr int channels = C, pixels = P, x_radius = 1, y_radius = 1;
    static constexpr int outputs = (Paired ? P / 2 : P) * C, words = outputs + 2 * C;
    unsigned above[words], middle[words];

    static LC_METHOD unsigned least(unsigned a, unsigned b, unsigned c)
    {
        return Paired ? __vimin3_u16x2(a, b, c) : __vimin3_s32(a, b, c);
    }
    static LC_METHOD unsigned greatest(unsigned a, unsigned b, unsigned c)
    {
        return Paired ? __vimax3_u16x2(a, b, c) : __vimax3_s32(a, b, c);
    }
    static LC_METHOD unsigned median(unsigned a, unsigned b, unsigned c)
    {
        return a ^ b ^ c ^ least(a, b, c) ^ greatest(a, b, c);
    }

    LC_METHOD void push(const lc_stencil &, const Value (&row)[P * C], RowPlace,
                        Result (&out)[P * C])
    {
        Value wide[(P + 2) * C];
        unsigned low[words], mid[words], high[words];
        add_halo<P, C, 1>(row, wide);
#pragma unroll
        for (int k = 0; k < words; k++) {
            unsigned below = to_bits(wide[k]);
            if constexpr (Paired)
                below = __byte_perm(below, to_bits(wide[k + outputs]), 0x7632);
            low[k] = least(above[k], middle[k], below);
            mid[k] = median(above[k], middle[k], below);
            high[k] = greatest(above[k], middle[k], below);
            above[k] = middle[k];
            middle[k] = below;
        }
#pragma unroll
        for (int k = 0; k < outputs; k++) {
            unsigned word = median(greatest(low[k], low[k + C], low[k + 2 * C]),
                                   median(mid[k], mid[k + C], mid[k + 2 * C]),
                                   least(high[k], high[k + C], high[k + 2 * C]));
            from_bits(Paired ? word << 16 : word, out[k]);
            if constexpr (Paired)
                from_bits(word & 0xffff0000u, out[k + outputs]);
        }
    }
};

template <typename Stage, int P, int Form, int How, typename Layout, bool Finite>
LC_INLINE auto make_window()
{
    typedef typename Stage::Value Value;
    constexpr int C = Stage::channels;
    constexpr bool of_bytes = sizeof(typename Stage::Type) == 1, in_pairs = of_bytes && P % 2 == 0;
    if constexpr (Form == LC_SEPARABLE)
        return Separable<Value, P, C, Layout, How>{};
    else if constexpr (Form == LC_TWO_AXES)
        return Separable<Value, P, C, Layout, How, LC_ROW_WEIGHTS>{};
    else if constexpr (Form == LC_SHARPEN)
        return Sharpen<Value, P, C, Layout>{};
    else if constexpr (Form == LC_DENSE)
        return Dense<Value, P, C, Layout, How>{};
    else if constexpr ((Form == LC_SOBEL || Form == LC_SOBEL_TO_BYTES) && of_bytes)
        return SobelOfBytes<P, C, Form == LC_SOBEL_TO_BYTES>{};
    else if constexpr (Form == LC_SOBEL || Form == LC_SOBEL_TO_BYTES)
        return Sobel<Value, P, C, Finite, Form == LC_SOBEL_TO_BYTES>{};
    else
        return MedianOfNine<Value, P, C, in_pairs>{};
}

/* The Window for an lc_stencil whose input is made by `Stage`. */
template <typename Stage, int P, int Form, int How, typename Layout, bool Finite>
using StencilWindow = decltype(make_window<Stage, P, Form, How, Layout, Finite>());
