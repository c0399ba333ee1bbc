/* A separable sum whose window is too large for a stencil's registers, in one pass. A block makes
 * a tile of RUN rows: it sums down the columns into shared memory, sums those along the rows, and
 * passes the results through shared memory again so that its stores are coalesced.
 *
 * Traffic  The input and the result once. The rows above and below a tile come from the L2 cache.
 * Work     Either way a thread makes RUN adjacent sums from RUN + 2R inputs, for up to four samples
 *          at once. So a sample takes 2 (2R + 1) multiply-adds, and the stage before runs
 *          (RUN + 2R) / RUN times for it. Neighbouring tiles overlap by 2R columns.
 * Needs    Symmetric weights, and radii R of at least RUN / 2 - 1.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "filters/combine.cuh"
#include "stage/border.cuh"
#include "stage/cover.cuh"

/* A pixel of one or two channels is too little work for a thread, which therefore takes GROUP
 * pixels: that many columns on the way down, and that many rows on the way along. */
constexpr int RUN = LC_TILED_SUMS_RUN, C = Before::channels, GROUP = 4 / C, N = GROUP * C;
constexpr int COLUMNS = GROUP * THREADS, LINES = RUN / GROUP;

/* This first holds the sums down the columns, as LINES lines, where element x of a line is column x
 * of GROUP rows. Later it holds the results, row by row. Each line and row has an extra element,
 * which puts the same column of its neighbours in different banks. */
extern __shared__ float4 tile[];
constexpr int LINE_LENGTH = COLUMNS + 1, ROW_LENGTH = COLUMNS * C / 4 + 1;

LC_INLINE float4 *result_row(int y)
{
    return tile + (y % GROUP * LINES + y / GROUP) * ROW_LENGTH;
}

typedef float Totals[RUN][N];

/* A short axis is lengthened with weights of 0, which must not meet an infinity. */
LC_INLINE float add_tap(float total, float weight, float value)
{
    return Combine<LC_SUM, !SKIPS_ZEROS>::add(total, weight, value);
}

/* Adds input i, weighted by weights[i - m], into total[m] for each m. The inputs come from a
 * Source: fetch(raw, i) issues the loads of input i, and read(raw, i, values) gives its N samples.
 *
 * The first and the last RUN - 1 inputs reach only some of the totals. They are unrolled, so that
 * no multiply-add is wasted. The next input is always being loaded, and if the Source `is_slow`, so
 * is the one after it. */
template <typename Source>
LC_INLINE void sum_unrolled(const Source &source, const float *weights, int taps, Totals &total)
{
    typename Source::Raw raw[2];
    auto take = [&](int i, int slot, bool fetches, int first, int end, auto weight) {
        float values[N];
        source.read(raw[slot], i, values);
        if (fetches && Source::is_slow)
            source.fetch(raw[slot], i + 2);
#pragma unroll
        for (int m = 0; m < RUN; m++)
            if (m >= first && m < end)
#pragma unroll
                for (int k = 0; k < N; k++)
                    total[m][k] = add_tap(total[m][k], weight(m), values[k]);
        if (fetches && !Source::is_slow)
            source.fetch(raw[slot], i + 2);
    };
    source.fetch(raw[0], 0);
    source.fetch(raw[1], 1);
#pragma unroll
    for (int i = 0; i < RUN - 1; i++)
        take(i, i % 2, true, 0, i + 1, [&](int m) { return weights[i - m]; });
    const float2 *pairs = (const float2 *)weights;
#pragma unroll 1
    for (int i = RUN - 1; i < taps; i += 2, pairs++) {
        float near[RUN + 2];
#pragma unroll
        for (int k = 0; k < RUN + 2; k += 2) {
            float2 two = pairs[k / 2];
            near[k] = two.x, near[k + 1] = two.y;
        }
        take(i, 1, true, 0, RUN, [&](int m) { return near[RUN - 1 - m]; });
        take(i + 1, 0, true, 0, RUN, [&](int m) { return near[RUN - m]; });
    }
    /* By symmetry, weights[taps + j - m] is weights[m - j - 1]. The condition always holds. It
     * stops the compiler from issuing all these loads at once, for which it would spill registers.
     */
#pragma unroll
    for (int j = 0; j < RUN - 1; j++)
        if (j < 6 || !Source::is_slow || taps >= RUN - 1)
            take(taps + j, 1 - j % 2, j + 2 < RUN - 1, j + 1, RUN,
                 [&](int m) { return weights[m - j - 1]; });
}

/* A thread's columns of the input, from row `top` down. */
struct InputColumns {
    const Before &before;
    int top, x[GROUP];

    static constexpr bool is_slow = true;
    struct Raw {
        Before::Raw<1> pixel[GROUP];
    };

    LC_METHOD void fetch(Raw &raw, int i) const
    {
#pragma unroll
        for (int g = 0; g < GROUP; g++)
            before.fetch(raw.pixel[g], x[g], top + i);
    }

    LC_METHOD void read(Raw &raw, int i, float *values) const
    {
#pragma unroll
        for (int g = 0; g < GROUP; g++)
            before.eval(raw.pixel[g], x[g], top + i, nullptr, values + g * C);
    }
};

/* One line of the tile, from some column on. */
struct SummedColumns {
    const float4 *first;

    static constexpr bool is_slow = false;
    typedef float4 Raw;

    LC_METHOD void fetch(Raw &raw, int i) const { raw = first[i]; }

    LC_METHOD void read(Raw &raw, int, float *values) const
    {
        const float all[] = {raw.x, raw.y, raw.z, raw.w};
#pragma unroll
        for (int k = 0; k < N; k++)
            values[k] = all[k];
    }
};

/* The same sums as sum_unrolled, in a short loop that also applies the border. `column` is where
 * the thread's first column lay before the border rule moved it inside. */
LC_INLINE void sum_with_border(const InputColumns &input, const lc_border &border, int column,
                               const float *weights, int taps, Totals &total)
{
    InputColumns::Raw raw;
    int from = lc_border_index(border.mode, input.top, border.height) - input.top;
    input.fetch(raw, from);
#pragma unroll 1
    for (int i = 0; i < taps + RUN - 1; i++) {
        float values[GROUP][C];
        input.read(raw, from, values[0]);
        from = lc_border_index(border.mode, input.top + i + 1, border.height) - input.top;
        input.fetch(raw, from);
#pragma unroll
        for (int g = 0; g < GROUP; g++)
            if (border.mode == LC_CONSTANT)
                paint_outside<1, C>(border, column + g * THREADS, input.top + i, values[g]);
#pragma unroll
        for (int m = 0; m < RUN; m++)
            if ((unsigned)(i - m) < (unsigned)taps)
#pragma unroll
                for (int k = 0; k < N; k++)
                    total[m][k] = add_tap(total[m][k], weights[i - m], values[k / C][k % C]);
    }
}

/* Fills `needed` columns of the tile's lines. (left, top) is the first input pixel under the tile.
 */
LC_INLINE void sum_columns(const Before &before, const lc_border &border, const float *weights,
                           int taps, int left, int top, int needed)
{
    if (!__any_sync(ALL_LANES, (int)threadIdx.x < needed))
        return;

    InputColumns input = {before, top};
#pragma unroll
    for (int g = 0; g < GROUP; g++)
        input.x[g] = lc_border_index(border.mode, left + g * THREADS + threadIdx.x, border.width);
    bool meets_border = top < 0 || top + taps + RUN - 1 > border.height ||
                        (border.mode == LC_CONSTANT && (left < 0 || left + needed > border.width));
    Totals total = {};
    if (LONG_BEFORE || meets_border)
        sum_with_border(input, border, left + threadIdx.x, weights, taps, total);
    else
        sum_unrolled(input, weights, taps, total);

#pragma unroll
    for (int line = 0; line < LINES; line++) {
#pragma unroll
        for (int g = 0; g < GROUP; g++) {
            float v[4] = {};
#pragma unroll
            for (int k = 0; k < N; k++)
                v[k] = total[line * GROUP + k / C][g * C + k % C];
            tile[line * LINE_LENGTH + g * THREADS + threadIdx.x] = {v[0], v[1], v[2], v[3]};
        }
    }
}

/* Puts a thread's totals, which are GROUP rows of RUN pixels from (x, y), into the tile's rows. */
LC_INLINE void write_results(const Totals &total, int x, int y)
{
#pragma unroll
    for (int g = 0; g < GROUP; g++) {
        auto at = [&](int k) { return total[k / C][g * C + k % C]; };
#pragma unroll
        for (int k = 0; k < RUN * C; k += 4)
            result_row(y + g)[(x * C + k) / 4] = {at(k), at(k + 1), at(k + 2), at(k + 3)};
    }
}

/* Runs the last stage on the tile's rows and stores them at (left, top), a row to each warp. */
LC_INLINE void store_results(const After &after, lc_target target, int left, int top, int width)
{
    target.end = min(target.end, (left + width) * After::channels * (int)sizeof(After::Type));
#pragma unroll 1
    for (int y = threadIdx.x / 32; y < min(RUN, target.height - top); y += THREADS / 32) {
#pragma unroll(LONG_AFTER ? 1 : COLUMNS)
        for (int first = 0; first < COLUMNS; first += 32 * PIXELS) {
            int x = first + lane_index() * PIXELS;
            float sums[PIXELS * C];
#pragma unroll
            for (int k = 0; k < PIXELS * C; k += 4) {
                float4 four =
                    result_row(y)[min(x, COLUMNS - PIXELS) / PIXELS * (PIXELS * C / 4) + k / 4];
                sums[k] = four.x, sums[k + 1] = four.y, sums[k + 2] = four.z, sums[k + 3] = four.w;
            }
            evaluate_and_store<PIXELS, 32>(after, target, left + x, top + y, sums);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_tiled_sums(const After after, const lc_target target, const lc_work_size work,
                      const LC_GRID_CONSTANT Before before, const lc_step_args step,
                      const LC_GRID_CONSTANT lc_stencil stencil)
{
    int radius = stencil.window.x_radius, y_radius = TWO_AXES ? stencil.window.y_radius : radius;
    int stride = lc_tiled_sums_width(COLUMNS, radius);
    for_each_tile(work, [&](int column, int row) {
        int left = column * stride, top = row * RUN;
        int width = min(stride, (target.width - left + RUN - 1) / RUN * RUN);
        sum_columns(before, step.border, stencil.weights, 2 * y_radius + 1,
                    left + lc_shift_x(&step) - radius, top + lc_shift_y(&step) - y_radius,
                    width + 2 * radius);
        __syncthreads();
        int line = threadIdx.x % LINES, x = threadIdx.x / LINES * RUN;
        Totals total = {};
        if (__any_sync(ALL_LANES, x < width))
            sum_unrolled(SummedColumns{tile + line * LINE_LENGTH + min(x, width - RUN)},
                         stencil.weights + (TWO_AXES ? LC_ROW_WEIGHTS : 0), 2 * radius + 1, total);
        __syncthreads();
        write_results(total, x, line * GROUP);
        __syncthreads();
        store_results(after, target, left, top, width);
    });
}
