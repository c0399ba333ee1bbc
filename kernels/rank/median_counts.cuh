/* The median of a wide square of u8 samples, on the tensor cores.
 *
 * A median reaches a level if most samples of its window do. Marking the samples that reach the
 * level, and counting the marks in every window, is a box filter: a banded matrix along the rows,
 * and the same down the columns. A warp does that for a tile of 32x32 results, one level after
 * another. It starts at the tile's mean, and goes up until no median reaches the level, and then
 * down until all do.
 *
 * Work     For each level from a tile's least median to its greatest, 20 products and about 120
 *          other instructions with a HALO of 8, and 32 and 160 with 16. So the time depends on the
 *          picture. Noise needs 20 to 60 levels, an edge from black to white up to 255, and a mask
 *          of only 0 and 255 needs one.
 * Launch   Any grid; blocks of 32 x 1. */
#include "fixed/mma.cuh"
#include "rank/layers.cuh"
#include "rank/rank.h"
#include "stage/cover.cuh"

/* The products work on blocks of 16x16. A block of results needs BAND blocks along each axis, and
 * a tile SPAN. The padding of a row of the tile spreads a warp's reads over the banks. */
constexpr int BAND = 1 + HALO / 8, SPAN = BAND + 1, ROW_QUADS = 16 + 2;
constexpr unsigned EACH_BYTE = 0x01010101, TOP_BITS = 0x80808080;

typedef unsigned Layer[16 * SPAN][ROW_QUADS];

/* In a product, a lane gives quad number lane % 4 of some rows, and gets two adjacent columns of
 * two rows. For the results of two products to make quads again, the 16 rows of a block go in this
 * order: a lane's are own_row(0) and own_row(1). */
LC_INLINE int own_row(int half)
{
    return lane_group() / 2 * 4 + lane_group() % 2 + 2 * half;
}

/* The banded matrices that add up a window, for a radius. Each holds a lane's weights for a block
 * of samples, by own row. */
struct Bands {
    /* Along the rows, one product serves both blocks of results. The left one's weights are 1, and
     * the right one's are 128, so their counts come out in different bits of a sum. */
    unsigned across[SPAN][2];
    unsigned down[BAND][2]; /* the weights are 2 */
    /* By block across: what the four sums of a product start at, so that they end up negative
     * without a majority. */
    int start[2][4];

    LC_METHOD Bands(int radius) : across()
    {
#pragma unroll
        for (int k = 0; k < 2 * BAND; k++) {
            int block = k / 2, half = k % 2;
            int centre = HALO + own_row(half) - 16 * block - 4 * lane_in_group();
            unsigned ones =
                bytes_from(centre - radius) & ~bytes_from(centre + radius + 1) & EACH_BYTE;
            across[block][half] += ones;
            across[block + 1][half] += 128 * ones;
            down[block][half] = 2 * ones;
        }
        /* Sums are even, so the lowest bit makes no difference. It is there because the compiler
         * would keep equal numbers in one register, and copy that into four for each product. */
        int majority = 2 * radius * (radius + 1) + 1;
#pragma unroll
        for (int k = 0; k < 8; k++)
            start[k / 4][k % 4] = (k < 4 ? -4 : -2) * majority + (lane_index() >> k % 4 & 1);
    }
};

/* Adds the product of N blocks of weights and of quads to `sums`. A full product's operands must be
 * in adjacent registers. Pairing each block with the one that is two further on lets two calls with
 * overlapping quads share their registers. */
template <int N>
LC_INLINE void add_product(int (&sums)[4], const unsigned (&weights)[N][2], const unsigned *quads)
{
    constexpr int apart = N == 2 ? 1 : 2;
#pragma unroll
    for (int k = 0; k < N / 2; k++)
        multiply(sums, {weights[k][0], weights[k][1], weights[k + apart][0], weights[k + apart][1]},
                 quads[k], quads[k + apart]);
    if constexpr (N == 3)
        multiply_half(sums, weights[1][0], weights[1][1], quads[1]);
}

/* One of a lane's quads of a layer. */
LC_INLINE unsigned own_quad(const Layer &layer, int down, int half, int across)
{
    return layer[16 * down + own_row(half)][4 * across + lane_in_group() + (16 - HALO) / 4];
}

/* The mean of the samples in the middle of a layer. */
LC_INLINE int mean_of(const Layer &layer)
{
    constexpr int blocks = SPAN - 2;
    unsigned sum = 0;
#pragma unroll
    for (int k = 0; k < 2 * blocks * blocks; k++)
        sum = dot_bytes<false, false>(
            own_quad(layer, 1 + k / 2 / blocks, k % 2, 1 + k / 2 % blocks), EACH_BYTE, sum);
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, lanes);
    return sum / (256 * blocks * blocks);
}

/* A lane's quads of a layer, ready for the levels from 1 to 128, or else for the `upper` ones. Each
 * sample is clamped to that range and counts from its start. So an addition can compare four of
 * them with a level, and no carry leaves its byte. */
struct Samples {
    unsigned quads[SPAN][2][SPAN]; /* by block down, own row, and block across */

    LC_METHOD Samples(const Layer &layer, bool upper)
    {
#pragma unroll
        for (int k = 0; k < 2 * SPAN * SPAN; k++) {
            int down = k / (2 * SPAN), half = k / SPAN % 2, across = k % SPAN;
            unsigned quad = own_quad(layer, down, half, across);
            unsigned top = quad & TOP_BITS, under_top = top - (top >> 7);
            quads[down][half][across] = quad & (under_top ^ (upper ? 0 : ~0u));
        }
    }

    /* 128 in each byte whose sample reaches the level. */
    LC_METHOD unsigned marks(int down, int half, int across, int level) const
    {
        return quads[down][half][across] + (-level & 127) * EACH_BYTE & TOP_BITS;
    }
};

/* A lane's quads of results: by block down, own row, and block across. */
typedef unsigned Quads[2 * 2 * 2];

/* The marks in each row of each window: by block across, own column, and block down. The left
 * block's counts are doubled. */
typedef unsigned RowCounts[2][2][SPAN];

LC_INLINE void count_in_rows(const Samples &samples, const Bands &bands, int level,
                             RowCounts &counts)
{
#pragma unroll
    for (int down = 0; down < SPAN; down++) {
        int sums[2][4] = {};
#pragma unroll
        for (int half = 0; half < 2; half++) {
            unsigned marks[SPAN];
#pragma unroll
            for (int across = 0; across < SPAN; across++)
                marks[across] = samples.marks(down, half, across, level);
            add_product(sums[half], bands.across, marks);
        }
        /* A sum is 2^7 times the left count plus 2^14 times the right one. Shifted down by 6, it
         * has them in its two low bytes, and shifted up by 10, in its two high ones. */
        unsigned bytes[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            bytes[i] = ((unsigned)sums[0][i] >> 6) + (unsigned)sums[1][i] * 1024;
#pragma unroll
        for (int half = 0; half < 2; half++) {
            counts[0][half][down] = __byte_perm(bytes[2 * half], bytes[2 * half + 1], 0x6240);
            counts[1][half][down] = __byte_perm(bytes[2 * half], bytes[2 * half + 1], 0x7351);
        }
    }
}

/* Sets `under` to 255 in each byte whose median is under the level, and to 0 in the others. */
LC_INLINE void compare_medians(const Samples &samples, const Bands &bands, int level, Quads &under)
{
    RowCounts counts;
    count_in_rows(samples, bands, level, counts);
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int down = k / 2, across = k % 2, sums[2][4];
#pragma unroll
        for (int i = 0; i < 8; i++)
            sums[i / 4][i % 4] = bands.start[across][i % 4];
        add_product(sums[0], bands.down, counts[across][0] + down);
        add_product(sums[1], bands.down, counts[across][1] + down);
#pragma unroll
        for (int half = 0; half < 2; half++) /* the top byte of each sum is all its sign */
            under[4 * down + 2 * half + across] =
                __byte_perm(__byte_perm(sums[0][2 * half], sums[0][2 * half + 1], 0x73),
                            __byte_perm(sums[1][2 * half], sums[1][2 * half + 1], 0x73), 0x5410);
    }
}

/* Adds up `under` for the levels from `level` on, in steps of Step, until one has all the medians
 * on its near side. Returns the last level that it took, or the one before the first. */
template <int Step>
LC_INLINE int sweep(const Layer &layer, const Bands &bands, int level, Quads &total)
{
#pragma unroll 1
    while (level > 0 && level < 256) {
        const Samples samples(layer, level > 128);
        int end = Step > 0 ? (level > 128 ? 256 : 129) : (level > 128 ? 128 : 0);
#pragma unroll 1
        for (; level != end; level += Step) {
            Quads under;
            compare_medians(samples, bands, level, under);
            unsigned beyond = 0;
#pragma unroll
            for (int k = 0; k < 8; k++) {
                total[k] += under[k];
                beyond |= Step > 0 ? ~under[k] : under[k];
            }
            if (!__any_sync(ALL_LANES, beyond))
                return level;
        }
    }
    return level - Step;
}

LC_INLINE void medians_of_picture(const Layer &layer, const Bands &bands, Quads &medians)
{
    Quads total = {};
    int mean = mean_of(layer), highest = sweep<1>(layer, bands, mean + 1, total);
    sweep<-1>(layer, bands, mean, total);
    /* A median is `highest` less the number of levels that it was under. `total` is those numbers
     * times 255, and 255 times EACH_BYTE is -1. */
#pragma unroll
    for (int k = 0; k < 8; k++)
        medians[k] = (highest + total[k]) * EACH_BYTE;
}

/* Whether every sample is 0 or 255, as after a threshold. Most pictures fail in the first rows. */
LC_INLINE bool is_mask(const Layer &layer)
{
#pragma unroll 1
    for (int down = 0; down < SPAN; down++) {
        unsigned mixed = 0;
#pragma unroll
        for (int k = 0; k < 2 * SPAN; k++) {
            unsigned quad = own_quad(layer, down, k % 2, k / 2);
            mixed |= quad ^ quad << 1;
        }
        if (__any_sync(ALL_LANES, mixed & ~EACH_BYTE))
            return false;
    }
    return true;
}

/* All levels mark the same samples of a mask, so one is enough. */
LC_INLINE void medians_of_mask(const Layer &layer, const Bands &bands, Quads &medians)
{
    compare_medians(Samples(layer, false), bands, 128, medians);
#pragma unroll
    for (int k = 0; k < 8; k++)
        medians[k] = ~medians[k];
}

/* Replaces the top left of a layer with its medians. */
LC_INLINE void find_medians(Layer &layer, const Bands &bands)
{
    Quads medians;
    if (is_mask(layer))
        medians_of_mask(layer, bands, medians);
    else
        medians_of_picture(layer, bands, medians);
    __syncwarp();
#pragma unroll
    for (int k = 0; k < 8; k++)
        layer[k / 4 * 16 + own_row(k / 2 % 2)][k % 2 * 4 + lane_in_group()] = medians[k];
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_median_counts(const After after, const lc_target target, const lc_work_size work,
                         const Before before, const lc_step_args step, const lc_rank_window window)
{
    __shared__ Layer tile[LAYERS];
    const int radius = window.x_radius;
    const Bands bands(radius);
    auto quad_at = [&](int layer, int y, int quad) -> unsigned & { return tile[layer][y][quad]; };
    for_each_tile(work, [&](int column, int row) {
        load_layers<64, 16 * SPAN>(before, step.border, radius,
                                   32 * column + lc_shift_x(&step) - 16,
                                   32 * row + lc_shift_y(&step) - HALO, quad_at);
        __syncwarp();
#pragma unroll 1
        for (int layer = 0; layer < LAYERS; layer++)
            find_medians(tile[layer], bands);
        __syncwarp();
        store_layers<32, 32>(after, target, 32 * column, 32 * row, quad_at);
    });
}
