/* The look-up table of `equalize`, from a histogram. Making it here saves a trip to the host,
 * during which the card would be idle.
 *
 * Traffic  Little: at most 2 MB of counters, which are in the L2 cache.
 * Work     A block makes THREADS entries of one channel. It adds up all the counters before its own
 *          by itself, so that no block waits for another.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "stage/cover.cuh"
#include "stage/stage.cuh"
#include "statistics/equalizer.h"

typedef unsigned long long u64;
typedef After::Type Entry;

/* `own` summed over this thread and those before it, plus `earlier` summed over all threads. */
LC_INLINE u64 running_total(u64 earlier, u64 own)
{
    __shared__ u64 earlier_of_warp[THREADS / 32], own_of_warp[THREADS / 32];
    int warp = threadIdx.x / 32;
    for (int distance = 1; distance < 32; distance *= 2) {
        u64 below = __shfl_up_sync(ALL_LANES, own, distance);
        own += lane_index() >= distance ? below : 0;
        earlier += __shfl_xor_sync(ALL_LANES, earlier, distance);
    }
    if (lane_index() == 31)
        earlier_of_warp[warp] = earlier, own_of_warp[warp] = own;
    __syncthreads();
    for (int k = 0; k < THREADS / 32; k++)
        own += earlier_of_warp[k] + (k < warp ? own_of_warp[k] : 0);
    return own;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    lucida_equalizer(const After, const lc_target target, const lc_work_size work,
                     const Before before, const lc_step_args, const lc_equalizer params)
{
    __shared__ int least_present;
    for_each_tile(work, [&](int tile, int c) {
        int levels = target.width, v = tile * THREADS + threadIdx.x, least = levels - 1;
        const u64 *counts = (const u64 *)before.source[0].address + c * levels;
        if (threadIdx.x == 0)
            least_present = least;
        __syncthreads();

        u64 own = __ldg(counts + v), earlier = 0;
        least = own ? v : least;
#pragma unroll 8
        for (int i = threadIdx.x; i < v; i += THREADS) {
            u64 count = __ldg(counts + i);
            earlier += count;
            least = count ? min(least, i) : least;
        }
        atomicMin(&least_present, least);
        u64 so_far = running_total(earlier, own);
        double entry =
            lc_equalized(v, levels, so_far, __ldg(counts + least_present), params.pixels);
        ((Entry *)target.address)[v * After::channels + c] =
            Sample<Entry>::narrow((After::Value)(IS_FLOAT ? entry : rint(entry)));
    });
}
