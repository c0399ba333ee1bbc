/* The tone curves of statistics/clahe.h, from the tiles' counters.
 *
 * Traffic  The counters twice, mostly from the L2 cache.
 * Work     A block makes one channel's curve for one tile. Each warp has a stretch of the levels.
 *          It first adds up its counters, and once all have done so, goes over them again.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "stage/cover.cuh"
#include "statistics/clahe.h"

constexpr int WARPS = THREADS / 32, STRETCH = LEVELS / WARPS;

/* The sum over this lane and those before it. */
LC_INLINE unsigned running_total(unsigned own)
{
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned below = __shfl_up_sync(ALL_LANES, own, distance);
        own += lane_index() >= distance ? below : 0;
    }
    return own;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    lucida_tile_curves(const After, const lc_target target, const lc_work_size work,
                       const Before before, const lc_step_args, const lc_clahe clahe)
{
    __shared__ unsigned kept_by_warp[WARPS];
    for_each_tile(work, [&](int c, int tile) {
        int warp = threadIdx.x / 32, first = warp * STRETCH + lane_index();
        const unsigned *counts =
            (const unsigned *)source_row<false>(before.source[0], tile) + c * LEVELS;
        unsigned own = 0;
#pragma unroll 8
        for (int k = 0; k < STRETCH; k += 32)
            own += min(__ldg(counts + first + k), clahe.ceiling);
        own = running_total(own);
        if (lane_index() == 31)
            kept_by_warp[warp] = own;
        __syncthreads();

        unsigned earlier = 0, excess = (unsigned)clahe.tile_size[0] * clahe.tile_size[1];
        for (int k = 0; k < WARPS; k++) {
            earlier += k < warp ? kept_by_warp[k] : 0;
            excess -= kept_by_warp[k];
        }
#pragma unroll 4
        for (int k = 0; k < STRETCH; k += 32) {
            int v = first + k;
            unsigned kept = earlier + running_total(min(__ldg(counts + v), clahe.ceiling));
            earlier = __shfl_sync(ALL_LANES, kept, 31);
            lc_store_curve_entry(&clahe, LEVELS, target.address, target.pitch, tile, c * LEVELS + v,
                                 lc_curve_entry(&clahe, LEVELS, v, kept, excess));
        }
    });
}
