/* Builds the forest of forest.h from a mask, in the target's memory. The phases are:
 *
 *   TILES   A block packs a tile of the mask, a word for each thread, and labels it in shared
 *           memory. It then stores each run's root within the tile.
 *   SEAMS   A thread unites the runs on the two sides of a tile's edge, in global memory.
 *   ROOTS   The tiles' roots find their objects' roots, and each block counts those of a group.
 *   TOTALS  One block turns the groups' counts into running totals. Only for labels.
 *
 * Traffic  The mask once. The rest is about half a byte for each pixel of a plain mask, and mostly
 *          stays in the L2 cache; a chessboard writes 2.25.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "objects/forest.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

enum { TILES, SEAMS, ROOTS, TOTALS };

/* Sets a bit of `bits` for each pixel of a word that is in an object, and of `strong` likewise. */
LC_INLINE void pack_word(const Before &before, const lc_forest_params &p, int x, int y,
                         unsigned &bits, unsigned &strong)
{
    float low = p.low, high = p.high;
#pragma unroll(PIXELS < 16 ? 1 : 2)
    for (int first = 0; first < 32; first += PIXELS) {
        float v[PIXELS];
        evaluate<PIXELS>(before, x + first, y, nullptr, v);
        unsigned over_low = 0, over_high = 0;
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            over_low |= v[i] > low ? 1u << i : 0;
            over_high |= !NUMBERED && v[i] > high ? 1u << i : 0;
        }
        bits |= over_low << first, strong |= over_high << first;
    }
    if (p.width - x < 32)
        bits &= (1u << (p.width - x)) - 1;
    strong &= bits;
}

LC_INLINE void label_tile(const Before &before, const lc_forest_params &p, const lc_forest &forest,
                          int first_column, int first_row)
{
    constexpr int WORDS = PHASE == TILES ? THREADS : 1; /* other phases compile this too */
    __shared__ unsigned tile_bits[WORDS], planes[16 * WORDS];
    const lc_parents parents = {planes, THREADS};
    int own = threadIdx.x, column = first_column + own % TILE_WORDS;
    int y = first_row + own / TILE_WORDS;
    bool is_inside = column < p.across && y < p.height;
    unsigned bits = 0, strong = 0;
    if (is_inside)
        pack_word(before, p, 32 * column, y, bits, strong);
    tile_bits[own] = bits;
    __syncthreads();

    bool has_above = own >= TILE_WORDS;
    unsigned above = has_above ? tile_bits[own - TILE_WORDS] : 0;
    unsigned contacts = lc_plant_runs(parents, own, TILE_WORDS, bits, strong, above,
                                      lc_contacts(bits, above, p.diagonal));
    __syncthreads();

    lc_unite_down(parents, own, TILE_WORDS, bits, above, contacts);
    if (own % TILE_WORDS != 0)
        lc_unite_across(parents, own, TILE_WORDS, tile_bits[own - 1], bits,
                        has_above ? tile_bits[own - TILE_WORDS - 1] : 0, above, p.diagonal);
    __syncthreads();

    if (!is_inside)
        return;
    unsigned corner = first_row * p.across + first_column, word = y * p.across + column, roots = 0;
    for (int slot = 0, runs = __popc(lc_run_starts(bits)); slot < runs; slot++) {
        unsigned root = lc_find_root(parents, 16 * own + slot);
        unsigned row = root / (16 * TILE_WORDS), in_row = root % (16 * TILE_WORDS);
        roots |= (root == 16 * own + slot) << slot;
        forest.parents.planes[slot * forest.parents.stride + word] =
            root == LC_SEED ? root : 16 * (corner + row * p.across) + in_row;
    }
    forest.bits[word] = bits;
    forest.roots[word] = roots;
}

/* The first items are the words in the top rows of tiles. The rest are those in their first
 * columns, taken down the image. */
LC_INLINE void join_seam(const lc_forest_params &p, const lc_forest &forest, unsigned item)
{
    unsigned tops = (p.height - 1) / TILE_ROWS * p.across;
    bool is_top = item < tops;
    int y = is_top ? (item / p.across + 1) * TILE_ROWS : (item - tops) % p.height;
    int column = is_top ? item % p.across : ((item - tops) / p.height + 1) * TILE_WORDS;
    if (column >= p.across)
        return;
    unsigned word = y * p.across + column;
    const unsigned *at = forest.bits + word;
    unsigned bits = *at, above = y > 0 ? at[-p.across] : 0;
    if (column > 0)
        lc_unite_across(forest.parents, word, p.across, at[-1], bits, y > 0 ? at[-p.across - 1] : 0,
                        above, p.diagonal);
    if (is_top)
        lc_unite_down(forest.parents, word, p.across, bits, above,
                      lc_contacts(bits, above, p.diagonal));
}

/* The sum of `value` over the block's earlier threads; `total` becomes that over all. */
LC_INLINE unsigned sum_before(unsigned value, unsigned &total)
{
    __shared__ unsigned warp_totals[32];
    auto through_lane = [](unsigned sum) {
#pragma unroll
        for (int step = 1; step < 32; step *= 2) {
            unsigned earlier = __shfl_up_sync(ALL_LANES, sum, step);
            sum += lane_index() >= step ? earlier : 0;
        }
        return sum;
    };
    int warp = threadIdx.x / 32;
    unsigned in_warp = through_lane(value);
    if (lane_index() == 31)
        warp_totals[warp] = in_warp;
    __syncthreads();
    unsigned of_warp = lane_index() < THREADS / 32 ? warp_totals[lane_index()] : 0;
    unsigned through_warp = through_lane(of_warp);
    total = __shfl_sync(ALL_LANES, through_warp, 31);
    return __shfl_sync(ALL_LANES, through_warp - of_warp, warp) + in_warp - value;
}

LC_INLINE void count_roots(const lc_forest_params &p, const lc_forest &forest, int group)
{
    int word = group * THREADS + threadIdx.x;
    unsigned roots = word < p.words ? lc_settle_roots(forest, word) : 0;
    if constexpr (NUMBERED) {
        unsigned total, earlier = sum_before(__popc(roots), total);
        if (word < p.words)
            forest.roots[word] = earlier << 16 | roots;
        if (threadIdx.x == 0)
            forest.group_counts[group] = total;
    }
}

LC_INLINE void add_up_groups(const lc_forest_params &p, const lc_forest &forest)
{
    unsigned count = 0;
    for (int first = 0, groups = lc_forest_groups(&p); first < groups; first += THREADS) {
        int group = first + threadIdx.x;
        unsigned total,
            earlier = sum_before(group < groups ? forest.group_counts[group] : 0, total);
        if (group < groups)
            forest.group_counts[group] = count + earlier;
        count += total;
        __syncthreads();
    }
    if (threadIdx.x == 0)
        *forest.count = count;
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_forest(const After, const lc_target target, const lc_work_size work, const Before before,
                  const lc_step_args, const lc_forest_params p)
{
    const lc_forest forest = lc_forest_at(target.address, &p);
    for_each_tile(work, [&](int column, int row) {
        if constexpr (PHASE == TILES)
            label_tile(before, p, forest, column * TILE_WORDS, row * TILE_ROWS);
        else if constexpr (PHASE == SEAMS)
            join_seam(p, forest, column * THREADS + threadIdx.x);
        else if constexpr (PHASE == ROOTS)
            count_roots(p, forest, column);
        else
            add_up_groups(p, forest);
    });
}
