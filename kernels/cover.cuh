/* Sharing out a 2-D piece of work under any launch. */
#pragma once

#include "layout.h"

/* Calls work(column, row) once for each piece, whatever the grid and block.
 *
 * The work is cut into strips as high as a block (y times z), and the strips are laid end to end.
 * Blocks walk along that line, so a 1-D block has no idle lanes at the end of a row, a 2-D block
 * covers a tile of its own shape, and an image 3 wide fills the card as well as a square one. */
template <typename Work>
LC_INLINE void for_each_piece(const lc_cover &cover, Work work)
{
    typedef unsigned long long u64;
    u64 block = blockIdx.x + (u64)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    u64 step = (u64)gridDim.x * (gridDim.y * gridDim.z) * blockDim.x;
    int height = blockDim.y * blockDim.z, down = threadIdx.y + blockDim.y * threadIdx.z;
#pragma unroll 1
    for (u64 i = block * blockDim.x + threadIdx.x; i < cover.items; i += step) {
        unsigned strip = __umul64hi(i + 1, cover.reciprocal); /* i / columns */
        int row = strip * height + down;
        if (row < cover.rows)
            work((int)((unsigned)i - strip * cover.columns), row);
    }
}

/* Whether this thread's whole warp has 32 adjacent pieces of one row. */
LC_INLINE bool warp_is_in_line(const lc_cover &cover, int column)
{
    int first = column - (threadIdx.x & 31);
    return blockDim.x % 32 == 0 && first >= 0 && first + 32 <= cover.columns;
}

/* Calls work(column, row) once for each tile, in all the threads of a block, whatever the grid. No
 * card has the memory for 2^32 tiles. */
template <typename Work>
LC_INLINE void for_each_tile(const lc_cover &cover, Work work)
{
    typedef unsigned long long u64;
    u64 block = blockIdx.x + (u64)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
#pragma unroll 1
    for (u64 i = block; i < cover.items; i += (u64)gridDim.x * (gridDim.y * gridDim.z)) {
        work((int)((unsigned)i % cover.columns), (int)((unsigned)i / cover.columns));
        __syncthreads(); /* the next tile may reuse shared memory */
    }
}
