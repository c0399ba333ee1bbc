/* The last step of statistics/clahe.h. The curves are the step's first image.
 *
 * Traffic  The input and the result once. A cell's u8 curves take 1 KB for each channel, and stay
 *          in the L1 cache; u16 curves come from the L2 cache.
 * Work     A thread takes PIXELS adjacent pixels from each of `band` rows, so it works out their
 *          cells and weights across only once. It loads a row while it blends the one before.
 * Launch   Any grid; blocks of up to THREADS whose x is a multiple of 32. */
#include "stage/cover.cuh"
#include "stage/packed.cuh"
#include "statistics/clahe.h"

typedef Before::Type Type;
constexpr int C = Before::channels, IN_WORD = 4 / sizeof(Type);

/* For u8, a cell is given by the number of its first entry. That is a multiple of 256, so one
 * instruction picks a sample out of its word and adds it. */
constexpr int CELL_STEP = sizeof(Type) == 1 ? COLOURS * 256 : 1;

LC_INLINE float blend_u8(const u8 *cells, int cell, int c, unsigned word, int byte, float across,
                         float down)
{
    unsigned entry = __byte_perm(word, cell, 0x7650 + byte);
    unsigned four = __ldg((const unsigned *)cells + entry + c * 256);
    return lc_blend_bytes(four, lc_byte_weights(down), across);
}

LC_INLINE float blend_u16(const lc_clahe &clahe, const lc_source &curves, int cell_x, int cell_y,
                          int entry, float across, float down)
{
    float corner[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const u8 *curve = source_row<false>(curves, lc_corner_tile(&clahe, cell_x, cell_y, k));
        corner[k] = __ldg((const u16 *)curve + entry);
    }
    return lc_blend_corners(corner, across, down);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_blend_curves(const After after, const lc_target target, const lc_work_size work,
                        const Before before, const lc_step_args args, const lc_clahe clahe)
{
    const lc_source &curves = args.images[0];
    for_each_item(work, [&](int column, int band) {
        int x = column * PIXELS, top = band * args.band;
        int bottom = min(top + args.band, target.height), cell[PIXELS];
        Before::Raw<PIXELS> ahead;
        before.fetch(ahead, x, top);
        float across[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
            cell[i] = lc_cell_of(&clahe, 0, min(x + i, target.width - 1), &across[i]) * CELL_STEP;
#pragma unroll 1
        for (int y = top; y < bottom; y++) {
            unsigned word[packed_words<PIXELS, Before>];
            evaluate_packed<PIXELS>(before, ahead, x, y, word);
            before.fetch(ahead, x, min(y + 1, bottom - 1));
            float run[PIXELS * C], down;
            int cell_y = lc_cell_of(&clahe, 1, y, &down);
            const u8 *cells = source_row<false>(curves, cell_y * (clahe.tiles[0] + 1));
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++) {
                int i = k / C, c = k % C, part = k % IN_WORD;
                unsigned own = word[k / IN_WORD];
                if (c >= COLOURS)
                    run[k] = Sample<Type>::unpack(own, part);
                else if (sizeof(Type) == 1)
                    run[k] = blend_u8(cells, cell[i], c, own, part, across[i], down);
                else
                    run[k] = blend_u16(clahe, curves, cell[i], cell_y,
                                       c << 16 | (own >> 16 * part & 0xffff), across[i], down);
            }
            evaluate_and_store<PIXELS>(after, target, x, y, run);
        }
    });
}
