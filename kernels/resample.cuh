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

/* A PLAIN input is stored bytes. Each is used as the denormal with its bits, which saves converting
 * it, and the weights make up the 2^149: powers of two change no rounding. */
constexpr float DOWN_GAIN = PLAIN ? 0x1p100f : 1, ALONG_GAIN = PLAIN ? 0x1p49f : 1;

/* Rows filtered down: two, used in turn, so that each needs one barrier. */
__shared__ float4 lines[2][C][QUADS];

/* The tile's part of the table. Each result pixel has a record: where its taps start in a line, and
 * its weights. Then, when shrinking, come the band's weights and where each result row ends. */
extern __shared__ float4 staged[];

LC_INLINE float4 times(float4 v, float gain)
{
    return {v.x * gain, v.y * gain, v.z * gain, v.w * gain};
}

/* One block's work. */
struct Tile {
    const After &after;
    const lc_target &target;
    const Before &before;
    const lc_resample &plan;
    const lc_source &table;
    int left, right, top, bottom; /* in the result */
    int origin, x;                /* the first input column of the span, and of this thread */
    int last_row;                 /* of the input that the band needs */

    LC_METHOD int start_of(int column) const
    {
        return __ldg((const int *)table.address + plan.starts + column);
    }

    /* Of result pixel left + thread * PIXELS + i. Neighbouring lanes' lie on different banks. */
    LC_METHOD int record(int thread, int i) const
    {
        return (i * (plan.tile / PIXELS) + thread) * LC_RESAMPLE_RECORD(plan.groups);
    }

    LC_METHOD void stage_records() const
    {
        const float4 *across = (const float4 *)((const float *)table.address + plan.across);
#pragma unroll 1
        for (int i = threadIdx.x; i < plan.tile; i += THREADS) {
            int column = min(left + i, right - 1), at = record(i / PIXELS, i % PIXELS);
            staged[at].x = lc_float((start_of(column) - origin) / 4);
#pragma unroll 4
            for (int g = 0; g < plan.groups; g++)
                staged[at + 1 + g] = times(__ldg(across + g * target.width + column), ALONG_GAIN);
        }
    }

    LC_METHOD void filter_along(int y, int thread, float (&out)[PIXELS * C]) const
    {
        int at[PIXELS], quad[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            at[i] = record(thread, i);
            quad[i] = lc_bits(staged[at[i]].x);
        }
#pragma unroll 1
        for (int g = 0; g < plan.groups; g++)
#pragma unroll
            for (int k = 0; k < PIXELS * C; k++) {
                float4 by = staged[at[k / C] + 1 + g], v = lines[y & 1][k % C][quad[k / C] + g];
                out[k] = Taps::step(Taps::step(out[k], by.x, v.x), by.y, v.y);
                out[k] = Taps::step(Taps::step(out[k], by.z, v.z), by.w, v.w);
            }
    }

    /* Takes this thread's part of result row y, filtered down, and waits for the others'. */
    LC_METHOD void lay_out(int y, const float (&v)[N]) const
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

    /* Filters that row along, and stores it. */
    LC_METHOD void emit(int y) const
    {
#pragma unroll 1
        for (int i = threadIdx.x; left + i * PIXELS < right; i += THREADS) {
            float out[PIXELS * C] = {};
            filter_along(y, i, out);
            finish<PIXELS, 32>(after, target, left + i * PIXELS, y, out,
                               left + (i | 31) * PIXELS < right);
        }
    }

    /* Loads AHEAD rows, and starts as many more towards the L2 cache. */
    LC_METHOD void fetch(Before::Raw<RUN> (&raw)[AHEAD], int row) const
    {
#pragma unroll
        for (int d = 0; d < AHEAD; d++)
            before.fetch(raw[d], x, min(row + d, last_row));
#pragma unroll
        for (int d = 0; d < AHEAD; d++)
            before.hint<RUN>(x, min(row + max(AHEAD, 3) + d, last_row));
    }

    /* Adds the fetched row into the totals; its weights are staged[at] on. */
    template <typename Raw>
    LC_METHOD void take(Raw &raw, int row, int at, float (&total)[LIVE][N]) const
    {
        float v[N];
        float4 low = staged[at], high = staged[at + (LIVE > 4)];
        if constexpr (PLAIN)
            raw.in0.as_denormals(v);
        else
            before.eval(raw, x, row, nullptr, v);
        const float weight[] = {low.x, low.y, low.z, low.w, high.x, high.y};
#pragma unroll
        for (int j = 0; j < LIVE; j++)
#pragma unroll
            for (int k = 0; k < N; k++)
                total[j][k] = Taps::step(total[j][k], weight[j], v[k]);
    }

    /* Lays out total[slot] as row y, and clears it. */
    template <int Slot = 0>
    LC_METHOD void retire(int y, int slot, float (&total)[LIVE][N]) const
    {
        if (Slot == LIVE - 1 || slot == Slot) {
            lay_out(y, total[Slot]);
#pragma unroll
            for (int k = 0; k < N; k++)
                total[Slot][k] = 0;
        } else if constexpr (Slot < LIVE - 1) {
            retire<Slot + 1>(y, slot, total);
        }
    }

    /* Result row y is added up in total[y % LIVE]. The first rows for the next are on their way
     * while it is filtered along. */
    LC_METHOD void shrink() const
    {
        lc_reach start = read_reach(table, top);
        int row = start.first, quads = (last_row + 1 - row) * (STRIDE / 4);
        int at = plan.tile * LC_RESAMPLE_RECORD(plan.groups), *end = (int *)(staged + at + quads);
        Before::Raw<RUN> raw[AHEAD];
        fetch(raw, row);
        for (int i = threadIdx.x; i < quads; i += THREADS)
            staged[at + i] =
                times(__ldg((const float4 *)table.address + start.weights / 4 + i), DOWN_GAIN);
        for (int y = start.oldest + threadIdx.x; y < bottom; y += THREADS)
            end[y - start.oldest] = read_reach(table, y).end;
        __syncthreads();

        float total[LIVE][N] = {};
#pragma unroll 1
        for (int y = start.oldest, slot = y % LIVE; y < bottom; y++) {
#pragma unroll 1
            for (int stop = end[y - start.oldest]; row < stop; fetch(raw, row)) {
                int count = min(stop - row, AHEAD);
#pragma unroll
                for (int d = 0; d < AHEAD; d++)
                    if (d == 0 || d < count)
                        take(raw[d], row + d, at + d * (STRIDE / 4), total);
                row += count;
                at += count * (STRIDE / 4);
            }
            retire(y, slot, total);
            slot = slot + 1 < LIVE ? slot + 1 : 0;
            if (y >= top)
                emit(y);
        }
    }

    /* The LIVE input rows that a result row reaches stay in registers for the next. */
    LC_METHOD void enlarge() const
    {
        Before::Value window[LIVE][N] = {};
        Before::Raw<RUN> raw[AHEAD];
        int row = read_reach(table, top).first;
        fetch(raw, row);
#pragma unroll 1
        for (int y = top; y < bottom; y++) {
            lc_reach reach = read_reach(table, y);
#pragma unroll 1
            for (; row < reach.first + LIVE; row++) {
#pragma unroll
                for (int k = 0; k < (LIVE - 1) * N; k++)
                    window[k / N][k % N] = window[k / N + 1][k % N];
                before.eval(raw[0], x, min(row, last_row), nullptr, window[LIVE - 1]);
                fetch(raw, row + 1);
            }
            float weights[LIVE], total[N] = {};
            read_weights(table, reach.weights, weights);
#pragma unroll
            for (int k = 0; k < LIVE * N; k++)
                total[k % N] = Taps::step(total[k % N], weights[k / N], window[k / N][k % N]);
            lay_out(y, total);
            emit(y);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample(const After after, const lc_target target, const lc_cover cover,
                    const Before before, const lc_skeleton skeleton, const lc_source table)
{
    const lc_resample &plan = skeleton.resample;
    for_each_tile(cover, [&](int column, int band) {
        int left = column * plan.tile, top = band * skeleton.band;
        Tile tile = {after,
                     target,
                     before,
                     plan,
                     table,
                     left,
                     min(left + plan.tile, target.width),
                     top,
                     min(top + skeleton.band, target.height)};
        tile.origin = tile.start_of(left) / RUN * RUN;
        /* Threads past the last tap read what the first one does, which costs nothing. */
        int needed = tile.start_of(tile.right - 1) + 4 * plan.groups;
        tile.x = tile.origin + threadIdx.x * RUN < needed ? tile.origin + threadIdx.x * RUN
                                                          : tile.origin;
        tile.last_row = read_reach(table, tile.bottom - 1).end - 1;
        tile.stage_records();
        if constexpr (SHRINKS)
            tile.shrink();
        else
            tile.enlarge();
    });
}
