/* The sums of fixed/separable.h for one channel of one tile, as a warp's products of matrices.
 *
 *     across   weights (16 results x 32 taps)  times  samples (32 taps x 16 rows)
 *     down     weights (16 results x 32 taps)  times  middle  (32 taps x 16 columns)
 *
 * Sixteen-bit numbers go through as two planes of bytes. The product across leaves each lane with
 * just the values that it must give to the product down, so lanes never exchange any. */
#pragma once

#include "fixed/planes.cuh"
#include "fixed/separable.h"

/* A lane's part of one step's weights. */
template <int Planes>
struct StepWeights {
    uint4 plane[Planes];

    /* Reads the step that is `index` steps into an axis's weights. */
    LC_METHOD void read(const lc_step_args &step, const lc_fixed_axis &axis, int index)
    {
        const uint4 *first = (const uint4 *)((const unsigned *)step.table + axis.weights);
#pragma unroll
        for (int p = 0; p < Planes; p++)
            plane[p] = __ldg(first + (index * 2 + p) * 32 + lane_index());
    }
};

/* The input pixel at which the steps of a resize's tile start. */
LC_INLINE int start_of_tile(const lc_step_args &step, const lc_fixed_axis &axis, int tile)
{
    return __ldg((const int *)step.table + axis.starts + tile);
}

LC_INLINE int tiles_in(int pixels)
{
    return (pixels + LC_FIXED_TILE - 1) / LC_FIXED_TILE;
}

/* A lane's part of `middle` for 16 rows of a tile, which are called a slab: four rows of each of
 * two columns. */
struct alignas(16) Slab {
    unsigned low[2], high[2];
};

template <int Planes>
struct SumsAcross {
    int total[2][Planes][4] = {}; /* for rows 0 to 7, and 8 to 15 */

    /* Adds the step whose samples start at column x of rows y to y + 15. */
    template <typename Tile>
    LC_METHOD void add(const StepWeights<Planes> &weights, Tile &tile, int c, int y, int x)
    {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const unsigned *word =
                &tile.word(c, y + 8 * half + lane_group(), x + 4 * lane_in_group());
            multiply(total[half][0], weights.plane[0], word[0], word[4]);
            if constexpr (Planes == 2)
                multiply<true>(total[half][1], weights.plane[1], word[0], word[4]);
        }
    }

    /* Multiplying brings `middle` to the top half of a word, and leaves the pipe that shifts free
     * for picking its bytes. */
    LC_METHOD Slab finish(int shift) const
    {
        unsigned factor = 0x10000u >> shift;
        Slab slab;
#pragma unroll
        for (int column = 0; column < 2; column++) {
            unsigned pair[2];
#pragma unroll
            for (int half = 0; half < 2; half++) {
                unsigned top[2];
#pragma unroll
                for (int i = 0; i < 2; i++) {
                    top[i] = total[half][0][2 * column + i] * factor + 0x8000;
                    if constexpr (Planes == 2)
                        top[i] += total[half][1][2 * column + i] * (factor << 8);
                }
                pair[half] = __byte_perm(top[0], top[1], 0x7362);
            }
            slab.low[column] = __byte_perm(pair[0], pair[1], 0x5410);
            slab.high[column] = __byte_perm(pair[0], pair[1], 0x7632);
        }
        return slab;
    }
};

template <int Planes>
struct SumsDown {
    int total[2][Planes + 1][4] = {}; /* of each column: the units, 256s and 65536s */

    LC_METHOD void add(const StepWeights<Planes> &weights, const Slab &upper, const Slab &lower)
    {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            multiply(total[i][0], weights.plane[0], upper.low[i], lower.low[i]);
            multiply<false, true>(total[i][1], weights.plane[0], upper.high[i], lower.high[i]);
        }
        if constexpr (Planes == 2)
#pragma unroll
            for (int i = 0; i < 2; i++) {
                multiply<true, true>(total[i][2], weights.plane[1], upper.high[i], lower.high[i]);
                multiply<true>(total[i][1], weights.plane[1], upper.low[i], lower.low[i]);
            }
    }

    /* The results in columns 4t to 4t + 3 of row g, for lane t of group g; or if `half` is 1, of
     * row g + 8. `samples` has the input there, if the filter Sharpens. */
    template <bool Sharpens>
    LC_METHOD unsigned finish(int half, const lc_fixed_channel &channel, unsigned samples) const
    {
        float value[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            unsigned sum = 0;
#pragma unroll
            for (int p = Planes; p >= 0; p--)
                sum = sum * 256 + total[k / 2][p][2 * half + k % 2];
            /* 2^23 + sample, as in Sample<u8>; the fmaf gives exactly keep * sample. */
            float biased = lc_float(__byte_perm(samples, 0x4b000000u, 0x7440 + k));
            value[k] = Sharpens ? fmaf((float)(int)sum, channel.scale,
                                       fmaf(channel.keep, biased, channel.keep * -0x1p23f))
                                : (float)(int)sum * channel.scale;
        }
        return Sample<u8>::pack(value);
    }
};
