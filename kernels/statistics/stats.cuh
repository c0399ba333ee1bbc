/* The least, the greatest, the sum and the sum of squares of each channel, added into an
 * lc_raw_stats that starts as zeros.
 *
 * Traffic  The input once.
 * Work     A u8 sample costs five instructions: the sums over a thread's PIXELS are exact in
 *          floats, so only those sums are added to 64-bit totals. The totals are merged within each
 *          warp, then within the block, and then into the result.
 * Launch   Any grid; blocks of up to THREADS whose x is a multiple of 32. */
#include "stage/cover.cuh"
#include "stage/stage.cuh"
#include "statistics/stats.h"

typedef unsigned long long u64;
typedef Before::Value Value;
constexpr int C = Before::channels, SIZE = sizeof(Before::Type);

/* One thread's totals for one channel. Both kinds of accumulator have:
 *
 *   begin(first)         is given the image's first sample
 *   take(v, count)       adds `count` samples, which lie C apart
 *   add(into, total)     sums a total over the warp, and adds that to the block's
 *   merge(into, total)   adds one word of the block's totals to the result */
template <typename V>
struct IntegerAccumulator {
    unsigned least = ~0u, greatest = 0;
    u64 totals[3] = {};

    LC_METHOD void begin(V) {}

    LC_METHOD void take(const V *v, int count)
    {
        if constexpr (SIZE == 1) {
            float low = 255, high = 0, sum = 0, squares = 0;
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
                if (i < count) {
                    low = lc_float(min(lc_bits(low), lc_bits(v[i * C])));
                    high = lc_float(max(lc_bits(high), lc_bits(v[i * C])));
                    sum += v[i * C];
                    squares = fmaf(v[i * C], v[i * C], squares);
                }
            least = min(least, (unsigned)low);
            greatest = max(greatest, (unsigned)high);
            totals[0] += (unsigned)sum;
            totals[1] += (unsigned)squares;
        } else {
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
                if (i < count) {
                    unsigned rank = SIZE == 2 ? lc_bits(v[i * C] + 0x1p23f) & 0xffff
                                              : to_bits(v[i * C]) ^ 0x80000000u;
                    u64 square = (u64)rank * rank;
                    least = min(least, rank);
                    greatest = max(greatest, rank);
                    totals[0] += rank;
                    totals[1] += (unsigned)square;
                    totals[2] += square >> 32;
                }
        }
    }

    static LC_METHOD void add(u64 (&into)[2], u64 total)
    {
        u64 parts[] = {total & 0xffffffffu, total >> 32};
#pragma unroll
        for (int k = 0; k < 10; k++)
            parts[k % 2] += __shfl_xor_sync(ALL_LANES, parts[k % 2], 1 << k / 2);
        if (lane_index() < 2)
            atomicAdd(&into[lane_index()], lane_index() ? parts[1] : parts[0]);
    }

    static LC_METHOD void merge(u64 *into, u64 total)
    {
        atomicAdd(into, total);
    }
};

/* Sums the squares of sample - pivot, to avoid cancellation: see statistics/stats.h. */
struct FloatAccumulator {
    unsigned least = ~0u, greatest = 0;
    double pivot, totals[3] = {};

    LC_METHOD void begin(float first) { pivot = fabsf(first) < LC_INFINITY ? first : 0; }

    LC_METHOD void take(const float *v, int count)
    {
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
            if (i < count) {
                double wide = v[i * C], off = wide - pivot;
                unsigned rank = (unsigned)lc_to_rank(v[i * C]) ^ 0x80000000u;
                least = v[i * C] == v[i * C] ? min(least, rank) : least;
                greatest = v[i * C] == v[i * C] ? max(greatest, rank) : greatest;
                totals[0] += wide;
                totals[1] += off;
                totals[2] = fma(off, off, totals[2]);
            }
    }

    static LC_METHOD void add(u64 (&into)[2], double total)
    {
#pragma unroll
        for (int k = 0; k < 5; k++)
            total += __shfl_xor_sync(ALL_LANES, total, 1 << k);
        if (lane_index() == 0)
            atomicAdd((double *)into, total);
    }

    static LC_METHOD void merge(u64 *into, u64 total)
    {
        atomicAdd((double *)into, __longlong_as_double(total));
    }
};

typedef Choose<IS_FLOAT, FloatAccumulator, IntegerAccumulator<Value>>::Type Accumulator;

template <typename T>
LC_INLINE void add_warp(lc_raw_stats &block, T own)
{
#pragma unroll
    for (int k = 0; k < 5; k++) {
        own.least = min(own.least, __shfl_xor_sync(ALL_LANES, own.least, 1 << k));
        own.greatest = max(own.greatest, __shfl_xor_sync(ALL_LANES, own.greatest, 1 << k));
    }
    if (lane_index() == 0) { /* ranks have 32 bits, so only the low halves change */
        atomicMax((unsigned *)&block.least_inverted, ~own.least);
        atomicMax((unsigned *)&block.greatest, own.greatest);
    }
#pragma unroll
    for (int i = 0; i < (SIZE < 4 ? 2 : 3); i++)
        T::add(block.totals[i], own.totals[i]);
}

template <typename T>
LC_INLINE void accumulate_items(const Before &before, const lc_work_size &work, int width,
                                T (&own)[C])
{
    Value first[C];
    evaluate<1>(before, 0, 0, nullptr, first);
#pragma unroll
    for (int c = 0; c < C; c++)
        own[c].begin(first[c]);
    for_each_item(work, [&](int column, int y) {
        Value v[PIXELS * C];
        evaluate<PIXELS>(before, column * PIXELS, y, nullptr, v);
        int count = width - column * PIXELS;
        if (count >= PIXELS) {
#pragma unroll
            for (int c = 0; c < C; c++)
                own[c].take(v + c, PIXELS);
        } else {
#pragma unroll
            for (int c = 0; c < C; c++)
                own[c].take(v + c, count);
        }
    });
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_stats(const After, const lc_target target, const lc_work_size work, const Before before,
                 const lc_step_args step)
{
    constexpr int words = sizeof(lc_raw_stats) / 8;
    __shared__ lc_raw_stats block[C];
    int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    if (thread < C * words)
        ((u64 *)block)[thread] = 0;
    __syncthreads();

    Accumulator own[C];
    accumulate_items(before, work, step.border.width, own);
#pragma unroll
    for (int c = 0; c < C; c++)
        add_warp(block[c], own[c]);
    __syncthreads();

    if (thread < C * words) {
        u64 *into = (u64 *)target.address + thread, total = ((u64 *)block)[thread];
        if (thread % words < 2)
            atomicMax(into, total);
        else
            Accumulator::merge(into, total);
    }
}
