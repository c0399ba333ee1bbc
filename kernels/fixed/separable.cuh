/* A blur or a resize of u8 on the tensor cores, in one trip through memory. fixed/separable.h has
 * the arithmetic.
 *
 * Traffic  The input and the result once, and the overlap of strips and bands from the L2 cache.
 * Work     A block slides down a strip that is TILES tiles wide, 16 input rows at a time. It puts
 *          those in shared memory, where each warp sums across for its own tiles and channels. A
 *          warp keeps its last 2 x Y_STEPS slabs in registers, and sums them down whenever they
 *          cover the next tile of results. Results go through shared memory, to be stored in rows.
 *          Meanwhile the next 16 rows are being loaded. There is one barrier for each turn.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "fixed/sums.cuh"
#include "stage/cover.cuh"

constexpr int C = Before::channels, SLABS = 2 * Y_STEPS, OWN = OWN_TILES * OWN_CHANNELS;
typedef Planes<C, LC_FIXED_TILE, SPAN> Input;
typedef Planes<C, LC_FIXED_TILE, TILES * LC_FIXED_TILE> Results;

/* One warp's work on one band of a strip. Its part number i is channel i % OWN_CHANNELS of tile
 * i / OWN_CHANNELS, counting from its first of each. */
struct Warp {
    const lc_step_args &step;
    const lc_separable &params;
    int first_channel, first_tile;
    lc_fixed_channel channel;

    int start[OWN_TILES]; /* the column of Input where each tile's steps start */
    StepWeights<X_PLANES> across[RESIZES ? OWN_TILES : 1][X_STEPS];
    StepWeights<Y_PLANES> down[Y_STEPS];
    Slab slabs[OWN][SLABS];
    /* For sharpening: this lane's input samples, in each half of the slabs from the middle on. */
    unsigned samples[OWN][SLABS + 1];

    /* Reads the weights that stay the same all down the strip. `left` is the strip's first tile,
     * `last` is the image's last, and Input starts at column `origin`. */
    LC_METHOD void begin(int left, int last, int origin)
    {
        int filter = params.filters > 1 ? first_channel : 0;
        channel = params.channel[filter];
#pragma unroll
        for (int t = 0; t < OWN_TILES; t++) {
            int tile = min(left + first_tile + t, last);
            start[t] = RESIZES ? start_of_tile(step, params.across, tile) - origin
                               : (first_tile + t) * LC_FIXED_TILE + LC_FIXED_TILE / 2;
#pragma unroll
            for (int k = 0; k < X_STEPS && (RESIZES || t == 0); k++)
                across[t][k].read(step, params.across, (RESIZES ? tile : filter) * X_STEPS + k);
        }
        if (!RESIZES)
            read_down(filter);
    }

    LC_METHOD void read_down(int tile)
    {
#pragma unroll
        for (int k = 0; k < Y_STEPS; k++)
            down[k].read(step, params.down, tile * Y_STEPS + k);
    }

    /* Sums the input's rows across, into the newest slab. */
    LC_METHOD void push(Input &input)
    {
#pragma unroll
        for (int i = 0; i < OWN; i++) {
            int t = i / OWN_CHANNELS, c = first_channel + i % OWN_CHANNELS;
            SumsAcross<X_PLANES> sums;
#pragma unroll
            for (int k = 0; k < X_STEPS; k++)
                sums.add(across[RESIZES ? t : 0][k], input, c, 0, start[t] + k * LC_FIXED_STEP);
#pragma unroll
            for (int s = 0; s + 1 < SLABS; s++)
                slabs[i][s] = slabs[i][s + 1];
            slabs[i][SLABS - 1] = sums.finish(channel.shift);

            int centre = start[t] + lc_fixed_reach(X_STEPS) + 4 * lane_in_group();
#pragma unroll
            for (int h = 0; SHARPENS && h <= SLABS; h++)
                samples[i][h] = h + 1 < SLABS
                                    ? samples[i][(h + 2) % (SLABS + 1)]
                                    : input.word(c, 8 * (h + 1 - SLABS) + lane_group(), centre);
        }
    }

    /* Sums the slabs down, into this warp's part of a row of tiles. */
    LC_METHOD void finish(Results &results) const
    {
#pragma unroll
        for (int i = 0; i < OWN; i++) {
            SumsDown<Y_PLANES> sums;
#pragma unroll
            for (int k = 0; k < Y_STEPS; k++)
                sums.add(down[k], slabs[i][2 * k], slabs[i][2 * k + 1]);
            int x = (first_tile + i / OWN_CHANNELS) * LC_FIXED_TILE + 4 * lane_in_group();
#pragma unroll
            for (int half = 0; half < 2; half++)
                results.word(first_channel + i % OWN_CHANNELS, 8 * half + lane_group(), x) =
                    sums.finish<SHARPENS>(half, channel, samples[i][half]);
        }
    }
};

/* The input that a strip needs, for slab 0. */
LC_INLINE TileArea input_of_strip(const lc_step_args &step, const lc_separable &params, int left,
                                  int width)
{
    if (RESIZES) {
        int origin = start_of_tile(step, params.across, left) & -16;
        int last = start_of_tile(step, params.across, min(left + TILES, tiles_in(width)) - 1);
        return {origin, 0, 0, min(last + params.across.span, step.border.width) - origin};
    }
    int x = left * LC_FIXED_TILE, margin = X_STEPS * LC_FIXED_STEP / 2;
    return {x + lc_shift_x(&step) - margin, lc_shift_y(&step) - lc_fixed_reach(Y_STEPS),
            margin - params.radius, margin + min(Results::width, width - x) + params.radius};
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_separable(const After after, const lc_target target, const lc_work_size work,
                     const Before before, const lc_step_args step,
                     const LC_GRID_CONSTANT lc_separable params)
{
    __shared__ Input inputs[2];
    __shared__ Results results[2];
    auto first_slab = [&](int row) {
        return RESIZES ? start_of_tile(step, params.down, row) / LC_FIXED_TILE : row;
    };

    for_each_tile(work, [&](int strip, int band) {
        /* `left`, `row` and `bottom` count tiles. */
        int left = strip * TILES, row = band * (step.band / LC_FIXED_TILE);
        int bottom = min(row + step.band / LC_FIXED_TILE, tiles_in(target.height));
        int slab = first_slab(row), slabs_needed = slab + SLABS;
        int last_slab = first_slab(bottom - 1) + SLABS - 1;
        TileArea area = input_of_strip(step, params, left, target.width);
        area.y += slab * LC_FIXED_TILE;
        TileLoader<Before, Input, RUN, THREADS, LANES, HELD, !RESIZES> loader = {before,
                                                                                 step.border};
        loader.fetch(area);

        constexpr int warps_across = TILES / OWN_TILES;
        int index = threadIdx.x / 32;
        Warp warp = {step, params, OWN_CHANNELS == C ? 0 : index / warps_across,
                     index % warps_across * OWN_TILES};
        warp.begin(left, tiles_in(target.width) - 1, area.x);

        /* Each turn takes in a slab, or makes a row of tiles, or both; and stores the row of tiles
         * that the turn before made. The turns use the two Inputs and Results alternately. */
        bool has_results = false;
#pragma unroll 1
        for (int turn = 0; row < bottom || has_results; turn ^= 1) {
            bool takes_slab = row < bottom && slab < slabs_needed;
            if (takes_slab) {
                loader.write(inputs[turn], area);
                area.y += LC_FIXED_TILE;
                if (++slab <= last_slab)
                    loader.fetch(area);
            }
            __syncthreads();
            if (has_results)
                store_tile<PIXELS, THREADS>(after, target, results[turn ^ 1], left * LC_FIXED_TILE,
                                            (row - 1) * LC_FIXED_TILE);
            has_results = row < bottom && slab == slabs_needed;
            if (RESIZES && has_results)
                warp.read_down(row);
            if (takes_slab)
                warp.push(inputs[turn]);
            if (has_results) {
                slabs_needed = first_slab(min(++row, bottom - 1)) + SLABS;
                warp.finish(results[turn]);
            }
        }
    });
}
