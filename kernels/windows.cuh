/* The small filters, as Windows for kernels/strip.cuh: P pixels of C channels for each lane. */
#pragma once

#include "combine.cuh"
#include "sampling.h"
#include "strip.cuh"

/* Keeps the partial totals of the next 2R rows rather than the last 2R rows. Each step then writes
 * its total one place up from where it read it, so sliding costs no moves and no unrolling. */
template <typename Value, int P, int C, int R, int How>
struct Separable {
    typedef Combine<How, true> Taps;
    typedef typename Choose<How == LC_SUM, float, Value>::Type Result;
    static constexpr int pixels = P, x_radius = R, y_radius = R;
    typename Taps::Total partial[2 * R][P * C];

    LC_METHOD void push(const lc_skeleton &skeleton, const Value (&row)[P * C], bool,
                        Result (&out)[P * C])
    {
        const float *weights = skeleton.filter.weights;
        typename Taps::Total column[P * C], wide[(P + 2 * R) * C];
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            column[k] = Taps::step(partial[0][k], weights[2 * R], row[k]);
#pragma unroll
            for (int j = 0; j < 2 * R; j++)
                partial[j][k] =
                    Taps::step(j + 1 < 2 * R ? partial[(j + 1) % (2 * R)][k] : Taps::start(),
                               weights[2 * R - 1 - j], row[k]);
        }
        widen<P, C, R>(column, wide);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            auto total = Taps::start();
#pragma unroll
            for (int j = 0; j <= 2 * R; j++)
                total = Taps::step(total, weights[j], wide[k + j * C]);
            Taps::end(total, out[k]);
        }
    }
};

template <typename Value, int P, int C, int RX, int RY>
struct Dense {
    typedef float Result;
    static constexpr int pixels = P, x_radius = RX, y_radius = RY;
    float partial[2 * RY + 1][P * C];

    LC_METHOD void push(const lc_skeleton &skeleton, const Value (&row)[P * C], bool,
                        Result (&out)[P * C])
    {
        Value wide[(P + 2 * RX) * C];
        widen<P, C, RX>(row, wide);
#pragma unroll
        for (int j = 0; j <= 2 * RY; j++) {
            const float *weights = skeleton.filter.weights + (2 * RY - j) * (2 * RX + 1);
#pragma unroll
            for (int k = 0; k < P * C; k++) {
                float total = j < 2 * RY ? partial[(j + 1) % (2 * RY + 1)][k] : 0;
#pragma unroll
                for (int i = 0; i <= 2 * RX; i++)
                    total = fmaf(weights[i], (float)wide[k + i * C], total);
                partial[j][k] = total;
            }
        }
#pragma unroll
        for (int k = 0; k < P * C; k++)
            out[k] = partial[0][k];
    }
};

/* The gradient's length. A Whole input came from an integer type. The root of a whole number is at
 * least 1/2048 from where a byte's rounding changes, so for those a Rough one gives the same. */
template <typename Value, int P, int C, bool Whole, bool Rough>
struct Sobel {
    typedef float Result;
    static constexpr int pixels = P, x_radius = 1, y_radius = 1;
    float above[P * C], middle[P * C];

    LC_METHOD void push(const lc_skeleton &, const Value (&row)[P * C], bool, Result (&out)[P * C])
    {
        float sum[P * C], rise[P * C], sums[(P + 2) * C], rises[(P + 2) * C];
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            sum[k] = lc_smooth(above[k], middle[k], (float)row[k]);
            rise[k] = (float)row[k] - above[k];
            above[k] = middle[k];
            middle[k] = (float)row[k];
        }
        widen<P, C, 1>(sum, sums);
        widen<P, C, 1>(rise, rises);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            float gx = sums[k + 2 * C] - sums[k];
            float gy = lc_smooth(rises[k], rises[k + C], rises[k + 2 * C]);
            float square = fmaf(gx, gx, gy * gy);
            out[k] = Rough ? rough_sqrt(square) : Whole ? sqrt_of_whole(square) : sqrtf(square);
        }
    }
};

/* Sorts each column of three once; the median of nine is then the median of the greatest low, the
 * middle middle and the least high. The top half of a float holds a u8 exactly and sorts as it
 * does, so if Paired, a word has pixel i and pixel i + P / 2, and each instruction serves both. */
template <typename Value, int P, int C, bool Paired>
struct MedianOfNine {
    typedef Value Result;
    static constexpr int pixels = P, x_radius = 1, y_radius = 1;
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

    LC_METHOD void push(const lc_skeleton &, const Value (&row)[P * C], bool, Result (&out)[P * C])
    {
        Value wide[(P + 2) * C];
        unsigned low[words], mid[words], high[words];
        widen<P, C, 1>(row, wide);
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
