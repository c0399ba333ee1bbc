/* A block counts samples, and adds the counts to counters in global memory.
 *
 * For u8, it counts in shared memory, with up to 32 COPIES of each counter side by side. Each lane
 * then has a bank to itself, so noise and a flat picture cost the same. With more counters, shared
 * memory has room for only `held`, so the block sweeps its pixels once for each `held` of them. If
 * that would take many sweeps, `held` is 0: the counters stay in the L2 cache, and a thread adds
 * consecutive equal values with one atomic.
 *
 * for_each(count) must call count(c, v) for each of the thread's samples, of channel c. */
#pragma once

#include "statistics/reduce.cuh"

extern __shared__ uint4 shared[];

LC_INLINE void clear_shared(int words)
{
    for (int i = threadIdx.x; i < words / 4; i += THREADS)
        shared[i] = uint4{};
    __syncthreads();
}

/* Calls count(c, v) for the samples of a run that count, among its pixels `first` to `end`. */
template <typename Count>
LC_INLINE void count_run(const Value *run, int first, int end, Count count)
{
#pragma unroll
    for (int k = 0; k < PIXELS * C; k++)
        if (k / C >= first && is_counted(run, k / C, end))
            count(k % C, run[k / C * STRIDE + k % C]);
}

/* Calls add(i, count) for each of the block's C * 256 counts. */
template <typename Counter, typename Samples, typename Add>
LC_INLINE void count_bytes(Samples for_each, Add add)
{
    constexpr int QUADS = (COPIES + 3) / 4; /* never 0: other types compile this too */
    unsigned *copies = (unsigned *)shared;
    clear_shared(C * 256 * COPIES);

    /* A counter's byte offset is v * COPIES * 4, plus 4 for each copy before this lane's. Denormal
     * floats add and scale as their bits do, so one fmaf gives that offset with no conversion of v
     * to an int. */
    float own = lc_float(lane_index() % COPIES * 4), spacing = lc_float(COPIES * 4);
    for_each([&](int c, float v) {
        atomicAdd((unsigned *)((u8 *)(copies + c * 256 * COPIES) + lc_bits(fmaf(v, spacing, own))),
                  1u);
    });
    __syncthreads();

    for (int i = threadIdx.x; i < C * 256; i += THREADS) {
        Counter total = 0;
#pragma unroll
        for (int k = 0; k < QUADS; k++) {
            uint4 four = shared[i * QUADS + (i + k) % QUADS];
            total += (Counter)four.x + four.y + four.z + four.w;
        }
        add(i, total);
    }
}

/* Each channel has `each` counters, and counter_of(c, v) picks one, or gives 2^30 or so for none.
 */
template <typename Counter, typename Samples, typename Pick>
LC_INLINE void count_samples(Counter *counters, int each, int held, Samples for_each,
                             Pick counter_of)
{
    unsigned *counts = (unsigned *)shared;
#pragma unroll 1
    for (int first = 0; held > 0 && first < C * each; first += held) {
        clear_shared(held);
        for_each([&](int c, Value v) {
            unsigned index = counter_of(c, v) + (c * each - first);
            if (index < held)
                atomicAdd(counts + index, 1u);
        });
        __syncthreads();
        for (int i = threadIdx.x; i < held; i += THREADS)
            if (counts[i] != 0)
                atomicAdd(counters + first + i, (Counter)counts[i]);
        __syncthreads();
    }
    if (held > 0)
        return;

    unsigned last[C] = {}, run[C] = {};
    auto flush = [&](int c) {
        if (run[c] != 0 && last[c] < each)
            atomicAdd(counters + c * each + last[c], (Counter)run[c]);
    };
    for_each([&](int c, Value v) {
        unsigned next = counter_of(c, v);
        if (next != last[c])
            flush(c);
        run[c] = next == last[c] ? run[c] + 1 : 1;
        last[c] = next;
    });
#pragma unroll
    for (int c = 0; c < C; c++)
        flush(c);
}
