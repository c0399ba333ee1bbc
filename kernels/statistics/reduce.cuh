/* What the kernels that sum up a whole image share. If MASKED, the stage gives a mask after each
 * pixel's C channels, and only the pixels where that is not 0 count. Blocks are 1-D. */
#pragma once

#include "stage/stage.cuh"
#include "statistics/ranks.h"

typedef unsigned long long u64;
typedef Before::Value Value;
typedef Before::Raw<PIXELS> Raw;
constexpr int STRIDE = Before::channels, C = STRIDE - MASKED, SIZE = sizeof(Before::Type);

/* The first pixel of the run that this thread takes at a step. */
LC_INLINE int2 run_at(const lc_work_size &work, unsigned step)
{
    u64 item = ((u64)step * gridDim.x + blockIdx.x) * THREADS + threadIdx.x;
    unsigned row = __umul64hi(item + 1, work.reciprocal); /* item / columns */
    return {(int)((unsigned)item - row * work.columns) * PIXELS, (int)row};
}

/* Calls body(raw, x, y, step) for each of this thread's runs of PIXELS, in reading order. */
template <typename Body>
LC_INLINE void for_each_run(const Before &before, const lc_work_size &work, Body body)
{
#pragma unroll 1
    for (unsigned step = 0;; step++) {
        int2 at = run_at(work, step);
        if (at.y >= work.rows)
            break;
        Raw raw;
        before.fetch(raw, at.x, at.y);
        body(raw, at.x, at.y, step);
    }
}

/* Calls body(pixels), which the compiler then makes twice: for a whole run, and for a row's end. */
template <typename Body>
LC_INLINE void with_run_length(int pixels, Body body)
{
    if (pixels >= PIXELS)
        body(PIXELS);
    else
        body(pixels);
}

/* Whether pixel i counts, of a run that has so many pixels inside the image. */
LC_INLINE bool is_counted(const Value *run, int i, int pixels)
{
    return i < pixels && (!MASKED || run[i * STRIDE + STRIDE - 1] != 0);
}

/* This is 0 between launches. A card runs a module's kernels one after another. */
__device__ unsigned finished_blocks;

/* All threads call this once their block has written its share. It is true in the last block to do
 * so, which can then read every share with __ldcg, and saves a launch by finishing the result. */
LC_INLINE bool is_last_block()
{
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
}
