/* A separable resize in one pass; lc_resample describes its table.
 *
 * Traffic  The input and the result once, and the overlap of tiles and bands from the L2 cache.
 * Work     A block slides down a span of input columns. When shrinking, each input row is read once
 *          and added into the LIVE result rows that reach it, in registers: for Lanczos 6
 *          multiply-adds an input sample, whatever the scale. A finished row goes through shared
 *          memory, where each 16-byte read serves four taps of a result pixel.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "combine.cuh"
#include "cover.cuh"
#include "stage.cuh"

constexpr int C = Before::channels, RUN = LC_RESAMPLE_RUN(C), N = RUN * C;
constexpr int QUADS = LC_RESAMPLE_SPAN(C) / 4, STRIDE = (LIVE + 3) / 4 * 4;
typedef Combine<LC_SUM, FINITE> Taps;

/* One block's work. */
struct Tile {
    const After &after;
    const lc_target &target;
    const Before &before;
    const lc_resample &plan;
    const lc_source &table;
    float4 (*lines)[C][QUADS];    /* two, used in turn, so that a row needs one barrier */
    int left, right, top, bottom; /* in the result */
    int origin, x;                /* the first input column of the span, and of this thread */

    LC_METHOD int start_of(int column) const
    {
        return __ldg((const int *)table.address + plan.starts + column);
    }

    LC_METHOD void filter_pixel(const float4 (&line)[C][QUADS], int column, float *out) const
    {
        int quad = (start_of(column) - origin) / 4, at = plan.across + 4 * column;
#pragma unroll
        for (int c = 0; c < C; c++)
            out[c] = 0;
#pragma unroll 2
        for (int g = 0; g < plan.groups; g++, at += 4 * target.width) {
            float w[4];
            read_weights(table, at, w);
#pragma unroll
            for (int c = 0; c < C; c++) {
                float4 v = line[c][quad + g];
                out[c] = Taps::step(Taps::step(out[c], w[0], v.x), w[1], v.y);
                out[c] = Taps::step(Taps::step(out[c], w[2], v.z), w[3], v.w);
            }
        }
    }

    /* Filters result row y along, given this thread's part of it filtered down. */
    LC_METHOD void emit(int y, const float (&v)[N]) const
    {
        auto &line = lines[y % 2];
#pragma unroll
        for (int k = 0; k < N / 4; k++) {
            const float *first = v + k / C * 4 * C + k % C;
            line[k % C][threadIdx.x * (RUN / 4) + k / C] =
                float4{first[0], first[C], first[2 * C], first[3 * C]};
        }
        __syncthreads();
#pragma unroll 1
        for (int column = left + threadIdx.x * PIXELS; column < right; column += THREADS * PIXELS) {
            float out[PIXELS * C];
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
                filter_pixel(line, min(column + i, right - 1), out + i * C);
            finish<PIXELS, 32>(after, target, column, y, out,
                               column + (31 - lane_index()) * PIXELS < right);
        }
    }

    /* Rows are taken in batches of up to AHEAD that stop where a result row is complete. Each
     * row's registers are refilled from the next batch as soon as it has been used. */
    LC_METHOD void shrink() const
    {
        lc_reach start = read_reach(table, top);
        auto end_of = [&](int y) { return read_reach(table, min(y, bottom - 1)).end; };
        int y = start.oldest, row = start.first, at = start.weights;
        int end = end_of(y), next_end = end_of(y + 1), count = min(end - row, AHEAD);
        float total[LIVE][N] = {};
        Before::Raw<RUN> raw[AHEAD] = {};
#pragma unroll
        for (int d = 0; d < AHEAD; d++)
            if (d < count)
                before.fetch(raw[d], x, row + d);
#pragma unroll 1
        while (y < bottom) {
            bool completes = row + count == end;
            int next_count = min((completes ? next_end : end) - row - count, AHEAD);
#pragma unroll
            for (int d = 0; d < AHEAD; d++) {
                Before::Value v[N];
                if (d < count) {
                    float weights[LIVE];
                    read_weights(table, at + d * STRIDE, weights);
                    before.eval(raw[d], x, row + d, nullptr, v);
#pragma unroll
                    for (int k = 0; k < LIVE * N; k++)
                        total[k / N][k % N] =
                            Taps::step(total[k / N][k % N], weights[k / N], v[k % N]);
                }
                if (d < next_count)
                    before.fetch(raw[d], x, row + count + d);
            }
            row += count;
            at += count * STRIDE;
            count = next_count;
            if (completes) {
                end = next_end;
                next_end = end_of(y + 2);
                if (y >= top)
                    emit(y, total[0]);
#pragma unroll
                for (int k = 0; k < LIVE * N; k++)
                    total[k / N][k % N] = k / N + 1 < LIVE ? total[(k / N + 1) % LIVE][k % N] : 0;
                y++;
            }
        }
    }

    /* The LIVE input rows that a result row reaches stay in registers for the next. */
    LC_METHOD void enlarge(int height) const
    {
        Before::Value window[LIVE][N] = {};
        Before::Raw<RUN> raw;
        int row = read_reach(table, top).first;
        before.fetch(raw, x, row);
#pragma unroll 1
        for (int y = top; y < bottom; y++) {
            lc_reach reach = read_reach(table, y);
#pragma unroll 1
            for (; row < reach.first + LIVE; row++) {
#pragma unroll
                for (int k = 0; k < (LIVE - 1) * N; k++)
                    window[k / N][k % N] = window[k / N + 1][k % N];
                before.eval(raw, x, min(row, height - 1), nullptr, window[LIVE - 1]);
                before.fetch(raw, x, min(row + 1, height - 1));
            }
            float weights[LIVE], total[N] = {};
            read_weights(table, reach.weights, weights);
#pragma unroll
            for (int k = 0; k < LIVE * N; k++)
                total[k % N] = Taps::step(total[k % N], weights[k / N], window[k / N][k % N]);
            emit(y, total);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample(const After after, const lc_target target, const lc_cover cover,
                    const Before before, const lc_skeleton skeleton, const lc_source table)
{
    __shared__ float4 lines[2][C][QUADS];
    const lc_resample &plan = skeleton.resample;
    for_each_tile(cover, [&](int column, int band) {
        int left = column * plan.tile, top = band * skeleton.band;
        Tile tile = {after,  target,
                     before, plan,
                     table,  lines,
                     left,   min(left + plan.tile, target.width),
                     top,    min(top + skeleton.band, target.height)};
        tile.origin = tile.start_of(left) / RUN * RUN;
        /* Threads past the last tap read what the first one does, which costs nothing. */
        int needed = tile.start_of(tile.right - 1) + 4 * plan.groups;
        tile.x = tile.origin + threadIdx.x * RUN < needed ? tile.origin + threadIdx.x * RUN
                                                          : tile.origin;
        if constexpr (SHRINKS)
            tile.shrink();
        else
            tile.enlarge(skeleton.border.height);
    });
}
