/* The median of a square wider than 3.
 *
 * Work     A block makes 64x16 results, 4 to a thread, a channel at a time from shared memory. It
 *          finds each median one bit at a time, from the highest, by counting the samples below a
 *          guess: two instructions for each tap and each bit of the type.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "stage/border.cuh"
#include "stage/cover.cuh"

/* A quad is four adjacent samples of one channel, as a uint4. A thread's four windows span
 * THREAD_QUADS of them in each row, and a row of the tile has QUADS. Samples are held as ranks:
 * unsigned numbers in the same order as the samples. */
constexpr int C = Before::channels, SIDE = 2 * RADIUS + 1, BITS = 8 * sizeof(Before::Type);
constexpr int TILE_WIDTH = 64, TILE_HEIGHT = THREADS / (TILE_WIDTH / 4),
              THREAD_QUADS = (4 + 2 * RADIUS + 3) / 4;
constexpr int QUADS = TILE_WIDTH / 4 - 1 + THREAD_QUADS;
typedef Before::Value Value;

/* clang-format off */
LC_INLINE unsigned to_rank(float v) { return lc_bits(v + 0x1p23f) & 0xffff; }
LC_INLINE unsigned to_rank(int v) { return (unsigned)v ^ 0x80000000u; }
LC_INLINE void from_rank(unsigned rank, float &v) { v = (float)rank; }
LC_INLINE void from_rank(unsigned rank, int &v) { v = (int)(rank ^ 0x80000000u); }
/* clang-format on */

LC_INLINE unsigned rank_of_channel(const Value *pixel, int channel)
{
    unsigned rank = 0;
#pragma unroll
    for (int c = 0; c < C; c++)
        rank = select_word(c == channel, rank, to_rank(pixel[c]));
    return rank;
}

/* The medians of four adjacent windows, the first of which has its top left at `corner`. */
LC_INLINE void find_medians(const uint4 *corner, unsigned (&median)[4])
{
#pragma unroll 1
    for (unsigned bit = 1u << (BITS - 1); bit != 0; bit >>= 1) {
        int below[4] = {};
#pragma unroll(SIDE <= 7 ? SIDE : 1)
        for (int j = 0; j < SIDE; j++)
#pragma unroll
            for (int quad = 0; quad < THREAD_QUADS; quad++) {
                uint4 four = corner[j * QUADS + quad];
                const unsigned rank[] = {four.x, four.y, four.z, four.w};
#pragma unroll
                for (int k = 0; k < 16; k++)
                    if ((unsigned)(4 * quad + k / 4 - k % 4) < SIDE)
                        below[k % 4] += rank[k / 4] < (median[k % 4] | bit);
            }
#pragma unroll
        for (int i = 0; i < 4; i++)
            median[i] |= below[i] <= SIDE * SIDE / 2 ? bit : 0;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    lucida_median(const After after, const lc_target target, const lc_work_size work,
                  const Before before, const lc_step_args step)
{
    __shared__ uint4 tile[(TILE_HEIGHT + 2 * RADIUS) * QUADS];
    for_each_tile(work, [&](int column, int row) {
        int across = threadIdx.x % (TILE_WIDTH / 4), down = threadIdx.x / (TILE_WIDTH / 4);
        int x = column * TILE_WIDTH + 4 * across, y = row * TILE_HEIGHT + down;
        bool inside = x < target.width && y < target.height;
        Value out[4 * C] = {};
#pragma unroll 1
        for (int channel = 0; channel < C; channel++) {
#pragma unroll 1
            for (int i = threadIdx.x; i < (TILE_HEIGHT + 2 * RADIUS) * QUADS; i += THREADS) {
                Value v[4 * C] = {};
                evaluate_bordered<4>(before, step.border.mode, step.border,
                                     column * TILE_WIDTH + lc_shift_x(&step) - RADIUS +
                                         i % QUADS * 4,
                                     row * TILE_HEIGHT + lc_shift_y(&step) - RADIUS + i / QUADS, v);
                tile[i] =
                    uint4{rank_of_channel(v, channel), rank_of_channel(v + C, channel),
                          rank_of_channel(v + 2 * C, channel), rank_of_channel(v + 3 * C, channel)};
            }
            __syncthreads();
            unsigned median[4] = {};
            if (inside)
                find_medians(tile + down * QUADS + across, median);
#pragma unroll
            for (int k = 0; k < 4 * C; k++) { /* shift the new channel in, with fixed indices */
                if (k % C < C - 1)
                    out[k] = out[(k + 1) % (4 * C)];
                else
                    from_rank(median[k / C], out[k]);
            }
            __syncthreads();
        }
        if (inside)
            evaluate_and_store<4>(after, target, x, y, out);
    });
}
