/* Rows to columns.
 *
 * Traffic  The input and the result once.
 * Access   A block reads a tile 64 pixels wide and LENGTH high, and writes it LENGTH wide. A thread
 *          reads or writes PIXELS at a time. In between, each pixel is packed into whole words of
 *          shared memory, whose rows are skewed so that a column lies on many banks.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "stage/cover.cuh"
#include "stage/stage.cuh"

typedef Before::Type Type;
constexpr int C = Before::channels, PER_WORD = 4 / sizeof(Type),
              WORDS = (C + PER_WORD - 1) / PER_WORD;
constexpr int BREADTH = 64, ROUNDS = BREADTH * LENGTH / PIXELS / THREADS;

LC_INLINE int cell(int x, int y)
{
    return y * (BREADTH + 1) + y / 32 * 4 + x;
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_transpose(const After after, const lc_target target, const lc_work_size work,
                     const Before before)
{
    __shared__ unsigned tile[WORDS][LENGTH * (BREADTH + 1) + LENGTH / 8];
    for_each_tile(work, [&](int column, int row) {
        int left = column * LENGTH, top = row * BREADTH; /* in the result */
#pragma unroll(UNROLL)
        for (int round = 0; round < ROUNDS; round++) {
            int item = round * THREADS + threadIdx.x;
            int x = item % (BREADTH / PIXELS) * PIXELS, y = item / (BREADTH / PIXELS);
            Before::Value in[PIXELS * C];
            evaluate<PIXELS>(before, top + x, min(left + y, target.width - 1), nullptr, in);
#pragma unroll
            for (int k = 0; k < PIXELS * WORDS; k++) {
                Before::Value part[PER_WORD] = {};
#pragma unroll
                for (int c = k % WORDS * PER_WORD; c < C && c < (k % WORDS + 1) * PER_WORD; c++)
                    part[c % PER_WORD] = in[k / WORDS * C + c];
                tile[k % WORDS][cell(x + k / WORDS, y)] = Sample<Type>::pack(part);
            }
        }
        __syncthreads();
#pragma unroll 1
        for (int round = 0; round < ROUNDS; round++) {
            constexpr int across = LENGTH / PIXELS;
            int item = round * THREADS + threadIdx.x;
            int x = item % across * PIXELS, y = item / across;
            Before::Value out[PIXELS * C];
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++)
                out[k] = Sample<Type>::unpack(tile[k % C / PER_WORD][cell(y, x + k / C)],
                                              k % C % PER_WORD);
            lc_target part = target;
            part.end = top + y < target.height ? target.end : 0;
            evaluate_and_store<PIXELS, (across < 32 ? across : 32)>(
                after, part, left + x, min(top + y, target.height - 1), out);
        }
    });
}
