/* Counts of each value of each channel, added into 64-bit counters that start as zeros.
 *
 * Traffic  The input once, or once for each sweep.
 * Work     For u8, a block counts in shared memory, with up to 32 COPIES of each counter side by
 *          side. Each lane then has a bank to itself, so noise and a flat picture cost the same.
 *          Of the 65536 counters for each channel of u16, shared memory has room for HELD, so the
 *          block sweeps its pixels once for each HELD of them. If that would take many sweeps, HELD
 *          is 0: the counters stay in the L2 cache, and a thread adds consecutive equal values with
 *          one atomic.
 * Launch   Any grid; blocks of up to THREADS whose x is a multiple of 32. */
#include "stage/cover.cuh"
#include "stage/stage.cuh"

typedef unsigned long long u64;
constexpr int C = Before::channels;

template <typename Count>
LC_INLINE void for_each_sample(const Before &before, const lc_work_size &work, int width,
                               Count count)
{
    for_each_item(work, [&](int column, int y) {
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

extern __shared__ uint4 shared[];

LC_INLINE int thread_in_block()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

LC_INLINE int threads_in_block()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

LC_INLINE void clear_shared()
{
    for (int i = thread_in_block(); i < HELD * COPIES / 4; i += threads_in_block())
        shared[i] = uint4{};
    __syncthreads();
}

LC_INLINE void count_bytes(const Before &before, const lc_work_size &work, int width, u64 *counters)
{
    constexpr int QUADS = (COPIES + 3) / 4; /* never 0: u16, with one copy, compiles this too */
    unsigned *copies = (unsigned *)shared;
    clear_shared();

    /* A counter's byte offset is v * COPIES * 4, plus 4 for each copy before this lane's. Denormal
     * floats add and scale as their bits do, so one fmaf gives that offset with no conversion of v
     * to an int. */
    float own = lc_float(lane_index() % COPIES * 4), spacing = lc_float(COPIES * 4);
    for_each_sample(before, work, width, [&](int c, float v) {
        atomicAdd((unsigned *)((u8 *)(copies + c * 256 * COPIES) + lc_bits(fmaf(v, spacing, own))),
                  1u);
    });
    __syncthreads();

    for (int i = thread_in_block(); i < C * 256; i += threads_in_block()) {
        u64 total = 0;
#pragma unroll
        for (int k = 0; k < QUADS; k++) {
            uint4 four = shared[i * QUADS + (i + k) % QUADS];
            total += (u64)four.x + four.y + four.z + four.w;
        }
        if (total != 0)
            atomicAdd(counters + i, total);
    }
}

LC_INLINE void count_in_sweeps(const Before &before, const lc_work_size &work, int width,
                               u64 *counters)
{
    unsigned *held = (unsigned *)shared;
#pragma unroll 1
    for (int first = 0; first < C * 65536; first += HELD) {
        clear_shared();
        for_each_sample(before, work, width, [&](int c, float v) {
            unsigned index = lc_bits(v + 0x1p23f) - (lc_bits(0x1p23f) + first - c * 65536);
            if (index < HELD)
                atomicAdd(held + index, 1u);
        });
        __syncthreads();
        for (int i = thread_in_block(); i < HELD; i += threads_in_block())
            if (held[i] != 0)
                atomicAdd(counters + first + i, (u64)held[i]);
        __syncthreads();
    }
}

LC_INLINE void count_in_global_memory(const Before &before, const lc_work_size &work, int width,
                                      u64 *counters)
{
    unsigned value[C] = {}, run[C] = {};
    auto flush = [&](int c) { atomicAdd(counters + c * 65536 + value[c], (u64)run[c]); };
    for_each_sample(before, work, width, [&](int c, float v) {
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
    lucida_histogram(const After, const lc_target target, const lc_work_size work,
                     const Before before, const lc_step_args step)
{
    if constexpr (sizeof(Before::Type) == 1)
        count_bytes(before, work, step.border.width, (u64 *)target.address);
    else if constexpr (HELD > 0)
        count_in_sweeps(before, work, step.border.width, (u64 *)target.address);
    else
        count_in_global_memory(before, work, step.border.width, (u64 *)target.address);
}
