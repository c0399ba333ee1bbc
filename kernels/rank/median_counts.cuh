/* The median of a wide square of u8 samples, on the tensor cores.
 *
 * A median reaches a level if most samples of its window do. Marking the samples that reach the
 * level, and counting the marks in every window, is a box filter: a banded matrix along the rows,
 * and the same down the columns. A warp does that for a tile of 32x32 results, one level after
 * another. It starts at the tile's mean, and goes up until no median reaches the level, and then
 * down until all do.
 *
 * Work     For each level from a tile's least median to its greatest, 20 products and about 130
 *          other instructions with a HALO of 8, and 36 and 220 with 16. So the time depends on the
 *          picture. Noise needs 20 to 60 levels, and a tile on an edge from black to white all 255.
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

/* The banded matrix. Its weights are 2, so that marks of 128 are counted in a sum's second byte. */
struct Band {
    unsigned weights[BAND][2];
    int start[4]; /* for a window's sum, so that it ends up negative without a majority */

    LC_METHOD Band(int radius)
    {
#pragma unroll
        for (int k = 0; k < 2 * BAND; k++) {
            int centre = HALO + own_row(k % 2) - k / 2 * 16 - lane_in_group() * 4;
            weights[k / 2][k % 2] =
                bytes_from(centre - radius) & ~bytes_from(centre + radius + 1) & 2 * EACH_BYTE;
        }
        /* Sums are even, so the lowest bit makes no difference. It is there because the compiler
         * would keep equal numbers in one register, and copy that into four for each product. */
#pragma unroll
        for (int i = 0; i < 4; i++)
            start[i] = -2 * (2 * radius * (radius + 1) + 1) + (lane_index() >> i & 1);
    }

    /* Adds the sums for a block of results, which is 0 or 1, of a tile's quads along one axis. The
     * full product takes the first and last quads: its operands must be in adjacent registers, and
     * this way the two blocks do not both want one quad. */
    LC_METHOD void apply(int (&sums)[4], const unsigned (&quads)[SPAN], int block) const
    {
        constexpr int last = BAND - 1;
        multiply(sums, {weights[0][0], weights[0][1], weights[last][0], weights[last][1]},
                 quads[block], quads[block + last]);
        if constexpr (BAND == 3)
            multiply_half(sums, weights[1][0], weights[1][1], quads[block + 1]);
    }
};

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
typedef unsigned Quads[2][2][2];

/* Sets `under` to 255 in each byte whose median is under the level, and to 0 in the others. */
LC_INLINE void compare_medians(const Samples &samples, const Band &band, int level, Quads &under)
{
    unsigned in_rows[2][2][SPAN]; /* by block across, own column, and block down */
#pragma unroll
    for (int down = 0; down < SPAN; down++) {
        int sums[2][2][4] = {};
#pragma unroll
        for (int half = 0; half < 2; half++) {
            unsigned marks[SPAN];
#pragma unroll
            for (int across = 0; across < SPAN; across++)
                marks[across] = samples.marks(down, half, across, level);
            band.apply(sums[0][half], marks, 0);
            band.apply(sums[1][half], marks, 1);
        }
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const int *upper = sums[k / 2][0] + k % 2 * 2, *lower = sums[k / 2][1] + k % 2 * 2;
            in_rows[k / 2][k % 2][down] =
                __byte_perm(upper[0] + lower[0] * 65536, upper[1] + lower[1] * 65536, 0x7351);
        }
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
        int down = k / 2, across = k % 2, spare[2][4]; /* twice the marks beyond a majority */
#pragma unroll
        for (int i = 0; i < 8; i++)
            spare[i / 4][i % 4] = band.start[i % 4];
        band.apply(spare[0], in_rows[across][0], down);
        band.apply(spare[1], in_rows[across][1], down);
#pragma unroll
        for (int half = 0; half < 2; half++) /* the top byte of each is all its sign */
            under[down][half][across] =
                __byte_perm(__byte_perm(spare[0][2 * half], spare[0][2 * half + 1], 0x73),
                            __byte_perm(spare[1][2 * half], spare[1][2 * half + 1], 0x73), 0x5410);
    }
}

/* Adds up `under` for the levels from `level` on, in steps of Step, until one has all the medians
 * on its near side. Returns the last level that it took, or the one before the first. */
template <int Step>
LC_INLINE int sweep(const Layer &layer, const Band &band, int level, Quads &total)
{
#pragma unroll 1
    while (level > 0 && level < 256) {
        const Samples samples(layer, level > 128);
        int end = Step > 0 ? (level > 128 ? 256 : 129) : (level > 128 ? 128 : 0);
#pragma unroll 1
        for (; level != end; level += Step) {
            Quads under;
            compare_medians(samples, band, level, under);
            unsigned beyond = 0;
#pragma unroll
            for (int k = 0; k < 8; k++) {
                unsigned quad = under[k / 4][k / 2 % 2][k % 2];
                total[k / 4][k / 2 % 2][k % 2] += quad;
                beyond |= Step > 0 ? ~quad : quad;
            }
            if (!__any_sync(ALL_LANES, beyond))
                return level;
        }
    }
    return level - Step;
}

/* Replaces the top left of a layer with its medians. */
LC_INLINE void find_medians(Layer &layer, const Band &band)
{
    Quads total = {};
    int mean = mean_of(layer), highest = sweep<1>(layer, band, mean + 1, total);
    sweep<-1>(layer, band, mean, total);
    __syncwarp();
    /* A median is `highest` less the number of levels that it was under. `total` is those numbers
     * times 255, and 255 times EACH_BYTE is -1. */
#pragma unroll
    for (int k = 0; k < 8; k++)
        layer[k / 4 * 16 + own_row(k / 2 % 2)][k % 2 * 4 + lane_in_group()] =
            (highest + total[k / 4][k / 2 % 2][k % 2]) * EACH_BYTE;
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_median_counts(const After after, const lc_target target, const lc_work_size work,
                         const Before before, const lc_step_args step, const lc_rank_window window)
{
    __shared__ Layer tile[LAYERS];
    const int radius = window.x_radius;
    const Band band(radius);
    auto quad_at = [&](int layer, int y, int quad) -> unsigned & { return tile[layer][y][quad]; };
    for_each_tile(work, [&](int column, int row) {
        load_layers<64, 16 * SPAN>(before, step.border, radius,
                                   32 * column + lc_shift_x(&step) - 16,
                                   32 * row + lc_shift_y(&step) - HALO, quad_at);
        __syncwarp();
#pragma unroll 1
        for (int layer = 0; layer < LAYERS; layer++)
            find_medians(tile[layer], band);
        __syncwarp();
        store_layers<32, 32>(after, target, 32 * column, 32 * row, quad_at);
    });
}
