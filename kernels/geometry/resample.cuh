/* A separable resize in one pass: down the columns first, then along the rows. resample.h describes
 * its table, and defines group and quad.
 *
 * Traffic  The input and the result once, and the overlap of tiles and bands from the L2 cache.
 * Work     A block slides down a tile's input columns, a quad to a thread (see resample_down.cuh),
 *          and puts four finished rows in shared memory. Then a thread makes one group of one of
 *          those rows. Shared memory is slower than arithmetic, so the four results share each
 *          sample that is read, at the price of multiplying by the zeros in their record.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "geometry/resample_down.cuh"

constexpr int LINES = LC_RESAMPLE_LINES, LINE_SIZE = LC_LINE_SIZE(LINE_QUADS, C);
static_assert(RUN == 4 && LINES == 4);

/*     | lines: float4[LINES][C][LINE_QUADS] | the tile's records | the band's sets | its bounds |
 */
extern __shared__ float4 shared[];

/* Where line i starts in `shared`. Eight lanes read at once: four lines, at two neighbouring
 * groups. The lines are offset by the two lowest bits other than quad_step, so the eight usually
 * find different banks. */
LC_INLINE int line_start(const lc_resample &params, int i)
{
    return i * (LINE_SIZE + 1) + (i & -params.quad_step);
}

/* Makes a group from its record. `line` is where the input's quad 0 would be. */
template <typename Sum>
LC_INLINE void sum_group(const float4 *record, const float4 *line, int quads, float (&out)[4 * C])
{
    const float4 *quad = line + (int)lc_bits(record->x), *end = quad + quads;
    Taps::Total total[4][C] = {};
#pragma unroll 1
    do {
        float v[C][4];
#pragma unroll
        for (int c = 0; c < C; c++) {
            float4 four = quad[c * LINE_QUADS];
            v[c][0] = four.x, v[c][1] = four.y, v[c][2] = four.z, v[c][3] = four.w;
        }
#pragma unroll
        for (int t = 0; t < 4; t++) {
            float4 four = *++record;
            const float by[] = {four.x, four.y, four.z, four.w};
#pragma unroll
            for (int k = 0; k < 4 * C; k++)
                total[k % 4][k / 4] = Sum::add(total[k % 4][k / 4], by[k % 4], v[k / 4][t]);
        }
    } while (++quad != end);
#pragma unroll
    for (int k = 0; k < 4 * C; k++)
        out[k] = without_negative_zero((float)total[k / C][k % C]);
}

/* Skipping the weights of 0 takes time, and matters only if the sums would otherwise be NaN. */
LC_INLINE void filter_along(const float4 *record, const float4 *line, int quads,
                            float (&out)[4 * C])
{
    sum_group<EveryTap>(record, line, quads, out);
    bool has_nan = false;
#pragma unroll
    for (int k = 0; k < 4 * C; k++)
        has_nan |= !FINITE && out[k] != out[k];
    if (__builtin_expect(has_nan, false))
        sum_group<Taps>(record, line, quads, out);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample(const After after, const lc_target target, const lc_work_size work,
                    const Before before, const lc_step_args step,
                    const LC_GRID_CONSTANT lc_resample params)
{
    for_each_tile(work, [&](int column, int band_index) {
        int left = column * params.tile, top = band_index * step.band;
        int groups = (min(params.tile, target.width - left) + 3) / 4;
        Band band(step.table, params, top, min(top + step.band, target.height));
        int record_size = LC_RECORD_WORDS(params.quads) / 4;
        const float4 *from =
            (const float4 *)step.table + params.records / 4 + left / 4 * record_size;
        int first_quad = __ldg((const int *)from);
        int quads =
            __ldg((const int *)(from + (groups - 1) * record_size)) + params.quads - first_quad;

        float4 *records = shared + LINES * LINE_SIZE, *sets = records + groups * record_size;
        int set_count = band.end_set() - band.first_set() + HELD_ROWS;
        int *bounds = (int *)(sets + set_count * SET);
        /* Threads past the last quad load the first, which adds no traffic. */
        int own = threadIdx.x;
        Down down(before, 4 * (first_quad + (own < quads ? own : 0)), band, sets, bounds);
#pragma unroll 4
        for (int i = own; i < groups * record_size; i += THREADS)
            records[i] = __ldg(from + i);
        band.share_sets(sets, band.first_set(), set_count);
        band.share_bounds(bounds);

        /* The rows above the band land in lines that its own rows then overwrite. */
#pragma unroll 1
        for (int y = top, first_line = band.oldest - top; y < band.bottom;
             y += LINES, first_line = 0) {
            int rows = min(band.bottom - y, LINES);
            __syncthreads();
#pragma unroll 1
            for (int i = (own & -32) < quads ? first_line : rows; i < rows; i++) {
                float v[N];
                down.next_row(v, [](int) {});
                float4 *quad = shared + line_start(params, i & (LINES - 1)) + own;
#pragma unroll
                for (int c = 0; c < C; c++)
                    quad[c * LINE_QUADS] = {v[c], v[C + c], v[2 * C + c], v[3 * C + c]};
            }
            __syncthreads();

            /* The first warp may have more to do than the last, so they take turns at being first.
             */
            unsigned item = (own + (unsigned)y / LINES * 32) % THREADS;
            int i = own & (LINES - 1);
            const float4 *line = shared + (line_start(params, i) - first_quad);
#pragma unroll 1
            for (int group = i < rows ? item / LINES : groups; group < groups;
                 group += THREADS / LINES) {
                float out[4 * C];
                filter_along(records + group * record_size, line, params.quads, out);
                evaluate_and_store<4>(after, target, left + 4 * group, y + i, out);
            }
        }
    });
}
