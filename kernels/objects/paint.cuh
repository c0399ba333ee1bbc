/* Turns a complete forest (forest.h) into an image: each pixel's label if NUMBERED, and otherwise
 * 255 in the objects that have a strong pixel.
 *
 * Traffic  The forest's bits and parents, and the result once.
 * Access   A thread looks up the runs of one word. Its warp then shares out the 32 words' pixels,
 *          PIXELS to a lane, so that the stores are coalesced.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "objects/forest.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

constexpr int SLOTS = 17; /* odd, so that the lanes of a warp write to different banks */

LC_INLINE void look_up_numbers(const lc_forest &forest, unsigned word, unsigned bits, int *numbers)
{
    unsigned last_parent = LC_SEED, number = 0;
    for (int slot = 0, runs = __popc(lc_run_starts(bits)); slot < runs; slot++) {
        unsigned parent = __ldg(forest.parents.planes + slot * forest.parents.stride + word);
        if (parent != last_parent)
            number = lc_number_of(forest, lc_root_of(forest, parent));
        last_parent = parent;
        numbers[slot] = number;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_paint(const After after, const lc_target target, const lc_work_size work,
                 const Before before, const lc_step_args, const lc_forest_params p)
{
    __shared__ int numbers[NUMBERED ? THREADS * SLOTS : 1];
    const lc_forest forest = lc_forest_at(before.source[0].address, &p);
    for_each_tile(work, [&](int tile, int) {
        unsigned word = tile * THREADS + threadIdx.x, own_bits = 0;
        int own_y = word / p.across, own_x = 32 * (word - own_y * p.across);
        if (own_y < p.height)
            own_bits = NUMBERED ? forest.bits[word] : lc_seeded_bits(forest, word);
        if constexpr (NUMBERED) {
            look_up_numbers(forest, word, own_bits, numbers + threadIdx.x * SLOTS);
            __syncwarp();
        }

#pragma unroll 2
        for (int pixel = lane_index() * PIXELS; pixel < 32 * 32; pixel += 32 * PIXELS) {
            int owner = pixel / 32, first = pixel % 32;
            unsigned bits = __shfl_sync(ALL_LANES, own_bits, owner);
            int x = __shfl_sync(ALL_LANES, own_x, owner) + first;
            int y = __shfl_sync(ALL_LANES, own_y, owner);
            typename Choose<NUMBERED != 0, int, float>::Type result[PIXELS];
            unsigned starts = lc_run_starts(bits);
            int slot = (threadIdx.x - lane_index() + owner) * SLOTS - 1 +
                       __popc(starts & ((1u << first) - 1));
#pragma unroll
            for (int i = 0; i < PIXELS; i++) {
                slot += starts >> first >> i & 1;
                result[i] = !(bits >> first >> i & 1) ? 0 : NUMBERED ? numbers[slot] : 255;
            }
            if (x < p.width && y < p.height)
                evaluate_and_store<PIXELS>(after, target, x, y, result);
        }
    });
}
