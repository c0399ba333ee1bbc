/* The last step of statistics/clahe.h. The curves are the step's first image.
 *
 * Traffic  The input and the result once. A cell's u8 curves take 1 KB for each channel, and stay
 *          in the L1 cache; u16 curves come from the L2 cache.
 * Work     A thread takes PIXELS adjacent pixels from each of `band` rows, so it works out their
 *          cells and weights across only once. It loads a row while it blends the one before.
 * Launch   Any. */
#include "stage/cover.cuh"
#include "statistics/clahe.h"
#include "statistics/ranks.h"

constexpr int C = Before::channels;
constexpr bool IS_U8 = sizeof(Before::Type) == 1;

extern "C" __global__ void __launch_bounds__(1024, 1)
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
            cell[i] = lc_cell_of(&clahe, 0, min(x + i, target.width - 1), &across[i]);
#pragma unroll 1
        for (int y = top; y < bottom; y++) {
            Before::Raw<PIXELS> raw = ahead;
            if (y + 1 < bottom)
                before.fetch(ahead, x, y + 1);
            float run[PIXELS * C], down;
            before.eval(raw, x, y, nullptr, run);
            int cell_y = lc_cell_of(&clahe, 1, y, &down);
            const u8 *cells = source_row<false>(curves, cell_y * (clahe.tiles[0] + 1));
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++) {
                int i = k / C, c = k % C;
                if (c >= COLOURS)
                    continue;
                float corner[4];
                if constexpr (IS_U8) {
                    /* Denormal floats add and scale as their bits do. */
                    unsigned offset =
                        lc_bits(fmaf(run[k], lc_float(4), lc_float(cell[i] * COLOURS * 1024)));
                    unsigned four = __ldg((const unsigned *)(cells + offset) + c * 256);
#pragma unroll
                    for (int j = 0; j < 4; j++)
                        corner[j] = Sample<u8>::unpack(four, j);
                } else {
                    unsigned index = c * 65536 + lc_rank_of(lc_bits(run[k]), 2, false);
#pragma unroll
                    for (int j = 0; j < 4; j++) {
                        int tile = lc_corner_tile(&clahe, cell[i], cell_y, j);
                        corner[j] = __ldg((const u16 *)source_row<false>(curves, tile) + index);
                    }
                }
                run[k] =
                    lc_blend_corners(corner[0], corner[1], corner[2], corner[3], across[i], down);
            }
            evaluate_and_store<PIXELS>(after, target, x, y, run);
        }
    });
}
