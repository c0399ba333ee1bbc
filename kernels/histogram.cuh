/* Counts of each value of each channel, added into 64-bit counters that start as zeros.
 *
 * Traffic  The input once.
 * Work     For u8, a block counts in shared memory, with up to 32 COPIES of each counter side by
 *          side. Each lane then has a bank to itself, so noise and a flat picture cost the same.
 *          The 65536 counters of u16 stay in the L2 cache, and a thread adds a run of equal values
 *          at once.
 * Launch   Any grid; blocks of up to THREADS whose x is a multiple of 32. */
#include "cover.cuh"
#include "stage.cuh"

typedef unsigned long long u64;
constexpr int C = Before::channels;

template <typename Count>
LC_INLINE void for_each_sample(const Before &before, const lc_cover &cover, int width, Count count)
{
    for_each_piece(cover, [&](int column, int y) {
        float v[PIXELS * C];
        evaluate<PIXELS>(before, column * PIXELS, y, nullptr, v);
        int pixels = width - column * PIXELS;
        if (pixels >= PIXELS) {
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                count(k % C, v[k]);
        } else {
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                if (k / C < pixels)
                    count(k % C, v[k]);
        }
    });
}

LC_INLINE void count_bytes(const Before &before, const lc_cover &cover, int width, u64 *counters)
{
    extern __shared__ uint4 shared[];
    unsigned *copies = (unsigned *)shared;
    int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    int threads = blockDim.x * blockDim.y * blockDim.z;
    for (int i = thread; i < C * 256 * COPIES / 4; i += threads)
        shared[i] = uint4{};
    __syncthreads();

    /* The sum is a denormal, whose bits are the counter's place in bytes. */
    float own = lc_float(lane_index() % COPIES * 4), step = lc_float(COPIES * 4);
    for_each_sample(before, cover, width, [&](int c, float v) {
        atomicAdd((unsigned *)((u8 *)(copies + c * 256 * COPIES) + lc_bits(fmaf(v, step, own))),
                  1u);
    });
    __syncthreads();

    for (int i = thread; i < C * 256; i += threads) {
        u64 total = 0;
#pragma unroll
        for (int k = 0; k < COPIES / 4; k++) {
            uint4 four = shared[i * (COPIES / 4) + (i + k) % (COPIES / 4)];
            total += (u64)four.x + four.y + four.z + four.w;
        }
        if (total != 0)
            atomicAdd(counters + i, total);
    }
}

LC_INLINE void count_words(const Before &before, const lc_cover &cover, int width, u64 *counters)
{
    unsigned value[C] = {}, run[C] = {};
    auto flush = [&](int c) { atomicAdd(counters + c * 65536 + value[c], (u64)run[c]); };
    for_each_sample(before, cover, width, [&](int c, float v) {
        unsigned next = lc_bits(v + 0x1p23f) & 0xffff;
        if (next != value[c] && run[c] != 0)
            flush(c);
        run[c] = next == value[c] ? run[c] + 1 : 1;
        value[c] = next;
    });
#pragma unroll
    for (int c = 0; c < C; c++)
        if (run[c] != 0)
            flush(c);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_histogram(const After, const lc_target target, const lc_cover cover, const Before before,
                     const lc_skeleton skeleton)
{
    if constexpr (sizeof(Before::Type) == 1)
        count_bytes(before, cover, skeleton.border.width, (u64 *)target.address);
    else
        count_words(before, cover, skeleton.border.width, (u64 *)target.address);
}
