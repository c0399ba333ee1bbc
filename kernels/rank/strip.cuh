/* A warp sliding down a strip of the image, two rows at a time, with samples packed in words. The
 * strips and their bands are laid out as in filters/strip.cuh. */
#pragma once

#include "rank/run.cuh"
#include "rank/windows.cuh"
#include "stage/cover.cuh"

/* The keys of two rows of a stage's output, for one lane. */
template <typename Stage>
using TwoRows = unsigned[2][PIXELS * Stage::channels / 2];

/* Calls filter(rows, x, y, done, results) for each two input rows of each band, and stores the
 * results, which are pixels like those of the stage Last. Each band has a new copy of the filter.
 * Together its windows have the radii RX and R, and result pixel (x, y) is centred on input pixel
 * (x + shift_x, y + shift_y).
 *
 *   rows     the input that is R below result rows y and y + 1
 *   done     how many rows of this band came before them; results are stored from 2 R on */
template <typename Last, int RX, int R, typename Filter>
LC_INLINE void slide_down(const After &after, const lc_target &target, const lc_work_size &work,
                          const Before &before, const lc_step_args &step, int shift_x, int shift_y,
                          Filter fresh_filter)
{
    constexpr int P = PIXELS, halo_lanes = (RX + P - 1) / P, stride = (32 - 2 * halo_lanes) * P;
    constexpr int stored_pixel = After::channels * sizeof(After::Type);
    const lc_border &border = step.border;
    for_each_tile(work, [&](int strip, int band) {
        int left = strip * stride, x = left + (lane_index() - halo_lanes) * P;
        int top = band * step.band, bottom = min(top + step.band, target.height);
        int input_x = x + shift_x, below = shift_y + R;
        lc_target part = target;
        part.begin = left * stored_pixel;
        int end = min(target.end, (left + stride) * stored_pixel);

        Filter filter = fresh_filter;
        PackedRun<P, Before, CONSTANT> next[2];
        next[0].fetch(before, border, input_x, top - 2 * R + below);
        next[1].fetch(before, border, input_x, top - 2 * R + below + 1);
#pragma unroll 1
        for (int y = top - 2 * R; y < bottom; y += 2) {
            TwoRows<Before> rows;
#pragma unroll
            for (int i = 0; i < 2; i++) {
                unsigned word[packed_words<P, Before>];
                next[i].finish(before, border, X_RADIUS, input_x, y + below + i, word);
                unpack_run<Before::Type>(word, rows[i]);
            }
#pragma unroll
            for (int i = 0; i < 2; i++) {
                if (y + 2 < bottom)
                    next[i].fetch(before, border, input_x, y + below + 2 + i);
                if (AHEAD > 0 && y + AHEAD < bottom &&
                    (unsigned)(y + below + AHEAD + i) < (unsigned)border.height)
                    before.prefetch<P>(input_x, y + below + AHEAD + i);
            }
            TwoRows<Last> results;
            filter(rows, x, y, y - top + 2 * R, results);
            if (y < top)
                continue;
#pragma unroll
            for (int i = 0; i < 2; i++) {
                unsigned word[packed_words<P, Last>];
                pack_keys<typename Last::Type, P * Last::channels>(results[i], 0, word);
                part.end = y + i < bottom ? end : 0;
                store_packed<typename Last::Type, P, 32>(after, part, x, min(y + i, bottom - 1),
                                                         word);
            }
        }
    });
}
