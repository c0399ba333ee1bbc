/* A separable resize in one pass: down the columns first, then along the rows. resample.h describes
 * its table, and defines tile, span and group.
 *
 * Traffic  The input and the result once, and the overlap of tiles and bands from the L2 cache.
 * Work     A block slides down a span of input columns. When shrinking, each input row is read once
 *          and added into the HELD_ROWS result rows that use it, in registers: for Lanczos, 6
 *          multiply-adds an input sample, whatever the scale. A finished row goes through shared
 *          memory, where each 16-byte read serves four taps of a result pixel.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "filters/combine.cuh"
#include "geometry/resample.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

constexpr int C = Before::channels, RUN = LC_RESAMPLE_RUN(C), N = RUN * C;
constexpr int QUADS = LC_RESAMPLE_SPAN(C) / 4, STRIDE = (HELD_ROWS + 3) / 4 * 4;
typedef Combine<LC_SUM, FINITE> Taps;

/* RAW_BYTES says that the input is a u8 image, unchanged by its stage. Each byte is then used as
 * the bits of a denormal float, which saves converting it but scales it by 2^-149. These gains on
 * the weights undo that; being powers of two, they change no rounding. */
constexpr float DOWN_GAIN = RAW_BYTES ? 0x1p100f : 1, ALONG_GAIN = RAW_BYTES ? 0x1p49f : 1;

/* Rows that have been filtered down the columns. Two are used in turn, so that each needs
 * only one barrier. */
__shared__ float4 lines[2][C][QUADS];

/* The tile's part of the table. The last two sections exist only when shrinking.
 *
 *     | a record for each result column | weights of each input row | `end` of each result row |
 *
 * A record is LC_RESAMPLE_RECORD float4s: the first holds the index in `lines` of the column's
 * first group of taps, and each of the next holds one group's weights. */
extern __shared__ float4 shared_table[];

LC_INLINE float4 times(float4 v, float gain)
{
    return {v.x * gain, v.y * gain, v.z * gain, v.w * gain};
}

/* One block's work. */
struct Tile {
    const After &after;
    const lc_target &target;
    const Before &before;
    const lc_resample &params;
    const unsigned long long &table;
    int left, right, top, bottom; /* in the result */
    int origin, x;                /* the first input column of the span, and of this thread */
    int last_row;                 /* the last input row that the band needs */

    LC_METHOD int start_of(int column) const
    {
        return __ldg((const int *)table + params.starts + column);
    }

    /* Where the record of result column left + thread * PIXELS + i is in shared_table. This order
     * puts neighbouring lanes' records on different banks. */
    LC_METHOD int record(int thread, int i) const
    {
        return (i * (params.tile / PIXELS) + thread) * LC_RESAMPLE_RECORD(params.groups);
    }

    LC_METHOD void load_records() const
    {
        const float4 *across = (const float4 *)((const float *)table + params.across);
#pragma unroll 1
        for (int i = threadIdx.x; i < params.tile; i += THREADS) {
            int column = min(left + i, right - 1), at = record(i / PIXELS, i % PIXELS);
            shared_table[at].x = lc_float((start_of(column) - origin) / 4);
#pragma unroll 4
            for (int g = 0; g < params.groups; g++)
                shared_table[at + 1 + g] =
                    times(__ldg(across + g * target.width + column), ALONG_GAIN);
        }
    }

    LC_METHOD void filter_along(int y, int thread, float (&out)[PIXELS * C]) const
    {
        int at[PIXELS], quad[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            at[i] = record(thread, i);
            quad[i] = lc_bits(shared_table[at[i]].x);
        }
#pragma unroll 1
        for (int g = 0; g < params.groups; g++)
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++) {
                float4 by = shared_table[at[k / C] + 1 + g],
                       v = lines[y & 1][k % C][quad[k / C] + g];
                out[k] = Taps::add(Taps::add(out[k], by.x, v.x), by.y, v.y);
                out[k] = Taps::add(Taps::add(out[k], by.z, v.z), by.w, v.w);
            }
    }

    /* Puts this thread's part of row y, filtered down the columns, in `lines`, and waits for the
     * other threads' parts. */
    LC_METHOD void share_row(int y, const float (&v)[N]) const
    {
        auto &line = lines[y & 1];
#pragma unroll
        for (int k = 0; k < N / 4; k++) {
            const float *first = v + k / C * 4 * C + k % C;
            line[k % C][threadIdx.x * (RUN / 4) + k / C] =
                float4{first[0], first[C], first[2 * C], first[3 * C]};
        }
        __syncthreads();
    }

    /* Filters row y of `lines` horizontally, and stores it. */
    LC_METHOD void store_row(int y) const
    {
#pragma unroll 1
        for (int i = threadIdx.x; left + i * PIXELS < right; i += THREADS) {
            float out[PIXELS * C] = {};
            filter_along(y, i, out);
            evaluate_and_store<PIXELS, 32>(after, target, left + i * PIXELS, y, out,
                                           left + (i | 31) * PIXELS < right);
        }
    }

    /* Issues the loads of AHEAD rows, and prefetches as many later rows into the L2 cache. */
    LC_METHOD void fetch(Before::Raw<RUN> (&raw)[AHEAD], int row) const
    {
#pragma unroll
        for (int d = 0; d < AHEAD; d++)
            before.fetch(raw[d], x, min(row + d, last_row));
#pragma unroll
        for (int d = 0; d < AHEAD; d++)
            before.prefetch<RUN>(x, min(row + max(AHEAD, 3) + d, last_row));
    }

    /* Adds a fetched row into the totals. Its weights start at shared_table[at]. */
    template <typename Raw>
    LC_METHOD void accumulate(Raw &raw, int row, int at, float (&total)[HELD_ROWS][N]) const
    {
        float v[N];
        float4 low = shared_table[at], high = shared_table[at + (HELD_ROWS > 4)];
        if constexpr (RAW_BYTES)
            raw.in0.as_denormals(v);
        else
            before.eval(raw, x, row, nullptr, v);
        const float weight[] = {low.x, low.y, low.z, low.w, high.x, high.y};
#pragma unroll
        for (int j = 0; j < HELD_ROWS; j++)
#pragma unroll
            for (int k = 0; k < N; k++)
                total[j][k] = Taps::add(total[j][k], weight[j], v[k]);
    }

    /* Shares total[slot] as row y, and clears it. The recursion makes `slot` a constant index,
     * which keeps the totals in registers. */
    template <int Slot = 0>
    LC_METHOD void share_total(int y, int slot, float (&total)[HELD_ROWS][N]) const
    {
        if (Slot == HELD_ROWS - 1 || slot == Slot) {
            share_row(y, total[Slot]);
#pragma unroll
            for (int k = 0; k < N; k++)
                total[Slot][k] = 0;
        } else if constexpr (Slot < HELD_ROWS - 1) {
            share_total<Slot + 1>(y, slot, total);
        }
    }

    /* Result row y is added up in total[y % HELD_ROWS]. While one row is filtered horizontally, the
     * loads for the next are already in flight. */
    LC_METHOD void shrink() const
    {
        lc_tap_range start = read_tap_range(table, top);
        int row = start.first, quads = (last_row + 1 - row) * (STRIDE / 4);
        int at = params.tile * LC_RESAMPLE_RECORD(params.groups),
            *end = (int *)(shared_table + at + quads);
        Before::Raw<RUN> raw[AHEAD];
        fetch(raw, row);
        for (int i = threadIdx.x; i < quads; i += THREADS)
            shared_table[at + i] =
                times(__ldg((const float4 *)table + start.weights / 4 + i), DOWN_GAIN);
        for (int y = start.oldest + threadIdx.x; y < bottom; y += THREADS)
            end[y - start.oldest] = read_tap_range(table, y).end;
        __syncthreads();

        float total[HELD_ROWS][N] = {};
#pragma unroll 1
        for (int y = start.oldest, slot = y % HELD_ROWS; y < bottom; y++) {
#pragma unroll 1
            for (int stop = end[y - start.oldest]; row < stop; fetch(raw, row)) {
                int count = min(stop - row, AHEAD);
#pragma unroll
                for (int d = 0; d < AHEAD; d++)
                    if (d == 0 || d < count)
                        accumulate(raw[d], row + d, at + d * (STRIDE / 4), total);
                row += count;
                at += count * (STRIDE / 4);
            }
            share_total(y, slot, total);
            slot = slot + 1 < HELD_ROWS ? slot + 1 : 0;
            if (y >= top)
                store_row(y);
        }
    }

    /* The HELD_ROWS input rows of one result row stay in registers, since the next result row needs
     * all or most of them. */
    LC_METHOD void enlarge() const
    {
        Before::Value window[HELD_ROWS][N] = {};
        Before::Raw<RUN> raw[AHEAD];
        int row = read_tap_range(table, top).first;
        fetch(raw, row);
#pragma unroll 1
        for (int y = top; y < bottom; y++) {
            lc_tap_range range = read_tap_range(table, y);
#pragma unroll 1
            for (; row < range.first + HELD_ROWS; row++) {
#pragma unroll
                for (int k = 0; k < (HELD_ROWS - 1) * N; k++)
                    window[k / N][k % N] = window[k / N + 1][k % N];
                before.eval(raw[0], x, min(row, last_row), nullptr, window[HELD_ROWS - 1]);
                fetch(raw, row + 1);
            }
            float weights[HELD_ROWS], total[N] = {};
            read_weights(table, range.weights, weights);
#pragma unroll
            for (int k = 0; k < HELD_ROWS * N; k++)
                total[k % N] = Taps::add(total[k % N], weights[k / N], window[k / N][k % N]);
            share_row(y, total);
            store_row(y);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample(const After after, const lc_target target, const lc_work_size work,
                    const Before before, const lc_step_args step,
                    const LC_GRID_CONSTANT lc_resample params)
{
    for_each_tile(work, [&](int column, int band) {
        int left = column * params.tile, top = band * step.band;
        Tile tile = {after,
                     target,
                     before,
                     params,
                     step.table,
                     left,
                     min(left + params.tile, target.width),
                     top,
                     min(top + step.band, target.height)};
        tile.origin = tile.start_of(left) / RUN * RUN;
        /* Threads past the last tap load the same pixels as thread 0, which adds no traffic. */
        int needed = tile.start_of(tile.right - 1) + 4 * params.groups;
        tile.x = tile.origin + threadIdx.x * RUN < needed ? tile.origin + threadIdx.x * RUN
                                                          : tile.origin;
        tile.last_row = read_tap_range(step.table, tile.bottom - 1).end - 1;
        tile.load_records();
        if constexpr (SHRINKS)
            tile.shrink();
        else
            tile.enlarge();
    });
}
