/* A blur or a resize of u8 on the tensor cores, with any number of taps. fixed/separable.h has the
 * arithmetic. Phase 0 sums across, into a workspace, and phase 1 sums that down.
 *
 * Traffic  The input and the result once, and two bytes written and read for each value of
 *          `middle`. Blocks overlap by the number of taps, which the caches serve.
 * Access   A row of the workspace has one slab of every tile, as Slab[tiles][channels][32 lanes].
 *          That is how a warp holds them, so phase 1 reads its operands straight into registers.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "fixed/sums.cuh"
#include "stage/cover.cuh"

/* A block's warps lie WARPS_ACROSS by WARPS_DOWN. Each has OWN_TILES tiles: side by side in phase
 * 0, and one above another in phase 1. The tiles of a resize differ, so there a warp has one. */
constexpr int C = Before::channels, WARPS_DOWN = THREADS / 32 / WARPS_ACROSS;

LC_INLINE Slab *slab_at(const lc_step_args &step, int slab, int tile, int c)
{
    const lc_target &workspace = step.extra_output;
    return (Slab *)(workspace.address + slab * workspace.pitch) + (tile * C + c) * 32 +
           lane_index();
}

/* The taps are taken CHUNK steps at a time, which is what shared memory holds. */
LC_INLINE void sum_across(const Before &before, const lc_step_args &step,
                          const lc_separable &params, int width, int column, int row)
{
    constexpr int tiles = WARPS_ACROSS * OWN_TILES, inset = RESIZES ? 0 : LC_FIXED_TILE / 2;
    constexpr int span = (RESIZES ? 0 : tiles * LC_FIXED_TILE) + CHUNK * LC_FIXED_STEP;
    typedef Planes<C, WARPS_DOWN * LC_FIXED_TILE, span> Input;
    __shared__ Input input;

    int steps = params.across.steps, left = column * tiles, top = row * Input::rows;
    int own_tile = threadIdx.x / 32 % WARPS_ACROSS * OWN_TILES;
    int own_slab = threadIdx.x / 32 / WARPS_ACROSS;
    TileArea all = {0, top, 0, params.across.span};
    if (RESIZES) {
        all.x = start_of_tile(step, params.across, left);
        all.end = min(all.end, step.border.width - all.x);
    } else {
        int x = left * LC_FIXED_TILE, margin = steps * LC_FIXED_STEP / 2;
        all = {x + lc_shift_x(&step) - margin,
               top + lc_shift_y(&step) - lc_fixed_reach(params.down.steps), margin - params.radius,
               margin + min(tiles * LC_FIXED_TILE, width - x) + params.radius};
    }
    auto chunk_from = [&](int first_step) {
        int skipped = first_step * LC_FIXED_STEP;
        return TileArea{all.x + skipped, all.y, max(all.first - skipped, 0),
                        lc_iclamp(all.end - skipped, 0, span)};
    };

    TileLoader<Before, Input, RUN, THREADS, LANES, HELD, !RESIZES> loader = {before, step.border};
    loader.fetch(chunk_from(0));
    SumsAcross<X_PLANES> sums[OWN_TILES][C];
#pragma unroll 1
    for (int first = 0; first < steps; first += CHUNK) {
        loader.write(input, chunk_from(first));
        if (RESIZES && first + CHUNK < steps)
            loader.fetch(chunk_from(first + CHUNK));
        __syncthreads();
#pragma unroll 2
        for (int k = 0; k < min(steps - first, CHUNK); k++) {
            StepWeights<X_PLANES> weights;
            weights.read(step, params.across, (RESIZES ? left * steps : 0) + first + k);
#pragma unroll
            for (int i = 0; i < OWN_TILES * C; i++)
                sums[i / C][i % C].add(weights, input, i % C, own_slab * LC_FIXED_TILE,
                                       (own_tile + i / C) * LC_FIXED_TILE + inset +
                                           k * LC_FIXED_STEP);
        }
        if (first + CHUNK < steps) {
            if (!RESIZES) /* a blur's sums leave no registers for loads in flight */
                loader.fetch(chunk_from(first + CHUNK));
            __syncthreads();
        }
    }
    int slab = row * WARPS_DOWN + own_slab;
#pragma unroll
    for (int i = 0; i < OWN_TILES * C; i++)
        if (slab < step.extra_output.height && left + own_tile + i / C < tiles_in(width))
            *slab_at(step, slab, left + own_tile + i / C, i % C) =
                sums[i / C][i % C].finish(params.channel[0].shift);
}

/* Four samples of one channel from (x, y) of the result's part, for sharpening. */
LC_INLINE unsigned samples_at(const Before &before, const lc_step_args &step, int c, int x, int y)
{
    x += lc_shift_x(&step);
    y = min(y + lc_shift_y(&step), step.border.height - 1);
    Before::Raw<4> raw;
    unsigned word[C][1], own = 0;
    before.fetch(raw, x, y);
    evaluate_planar<4>(before, raw, x, y, word);
#pragma unroll
    for (int i = 0; i < C; i++)
        own = select_word(i == c, own, word[i][0]);
    return own;
}

/* Tile t of a warp takes slabs t + 2k and t + 2k + 1 at step k, so all share each step's weights,
 * and most of its slabs. */
LC_INLINE void sum_down(const After &after, const lc_target &target, const Before &before,
                        const lc_step_args &step, const lc_separable &params, int column, int row)
{
    typedef Planes<C, WARPS_DOWN * OWN_TILES * LC_FIXED_TILE, WARPS_ACROSS * LC_FIXED_TILE> Results;
    __shared__ Results results;

    int steps = params.down.steps, left = column * Results::width, top = row * Results::rows;
    int x = threadIdx.x / 32 % WARPS_ACROSS * LC_FIXED_TILE;
    int y = threadIdx.x / 32 / WARPS_ACROSS * OWN_TILES * LC_FIXED_TILE;
    int tile = (top + y) / LC_FIXED_TILE;
    bool is_inside = left + x < target.width && top + y < target.height;
    int first =
        RESIZES && is_inside ? start_of_tile(step, params.down, tile) / LC_FIXED_TILE : tile;
#pragma unroll 1
    for (int c = 0; c < (is_inside ? C : 0); c++) {
        auto read_slab = [&](int index) {
            int slab = min(first + index, step.extra_output.height - 1);
            uint4 v = __ldg((const uint4 *)slab_at(step, slab, (left + x) / LC_FIXED_TILE, c));
            return Slab{{v.x, v.y}, {v.z, v.w}};
        };
        SumsDown<Y_PLANES> sums[OWN_TILES];
        Slab slabs[OWN_TILES + 3]; /* the last two are for the next step */
#pragma unroll
        for (int s = 0; s <= OWN_TILES; s++)
            slabs[s] = read_slab(s);
#pragma unroll 2
        for (int k = 0; k < steps; k++) {
            StepWeights<Y_PLANES> weights;
            weights.read(step, params.down, (RESIZES ? tile * steps : 0) + k);
#pragma unroll
            for (int s = OWN_TILES + 1; s < OWN_TILES + 3; s++)
                slabs[s] = read_slab(2 * k + s);
#pragma unroll
            for (int t = 0; t < OWN_TILES; t++)
                sums[t].add(weights, slabs[t], slabs[t + 1]);
#pragma unroll
            for (int s = 0; s <= OWN_TILES; s++)
                slabs[s] = slabs[s + 2];
        }
#pragma unroll
        for (int i = 0; i < 2 * OWN_TILES; i++) {
            int own_x = x + 4 * lane_in_group(), own_y = y + 8 * i + lane_group();
            unsigned samples =
                SHARPENS ? samples_at(before, step, c, left + own_x, top + own_y) : 0;
            results.word(c, own_y, own_x) =
                sums[i / 2].finish<SHARPENS>(i % 2, params.channel[0], samples);
        }
    }
    __syncthreads();
    store_tile<PIXELS, THREADS>(after, target, results, left, top);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_separable_wide(const After after, const lc_target target, const lc_work_size work,
                          const Before before, const lc_step_args step,
                          const LC_GRID_CONSTANT lc_separable params)
{
    for_each_tile(work, [&](int column, int row) {
        if constexpr (PHASE == 0)
            sum_across(before, step, params, target.width, column, row);
        else
            sum_down(after, target, before, step, params, column, row);
    });
}
