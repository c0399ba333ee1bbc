/* A separable resize in one pass: down the columns first, then along the rows. resample.h describes
 * its table, and defines group and quad.
 *
 * Traffic  The input and the result once, and the overlap of tiles and bands from the L2 cache.
 * Work     A block slides down a tile's input columns, a quad to a thread (see resample_down.cuh),
 *          and puts four finished rows in shared memory. Then a thread makes one group of one of
 *          those rows. Shared memory is slower than arithmetic, so the four results share each
 *          sample that is read, at the price of multiplying by the zeros in their record.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "geometry/resample_tile.cuh"

/* Where line i starts in `shared`. Eight lanes read at once: four lines, at two neighbouring
 * groups. The lines are offset by the two lowest bits other than quad_step, so the eight usually
 * find different banks. */
LC_INLINE int line_start(const lc_resample &params, int i)
{
    return i * (LINE_SIZE + 1) + (i & -params.quad_step);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample(const After after, const lc_target target, const lc_work_size work,
                    const Before before, const lc_step_args step,
                    const LC_GRID_CONSTANT lc_resample params)
{
    for_each_tile(work, [&](int column, int band_index) {
        int left = column * params.tile, top = band_index * step.band;
        int groups = (min(params.tile, target.width - left) + 3) / 4;
        int record_size = LC_RECORD_WORDS(params.quads) / 4;
        auto store_lines = [&](int y, int rows, const float4 *records, int first_quad) {
            /* The first warp may have more to do than the last, so they take turns at being first.
             */
            unsigned item = (threadIdx.x + (unsigned)y / LINES * 32) % THREADS;
            int i = threadIdx.x & (LINES - 1);
            const float4 *line = shared + (line_start(params, i) - first_quad);
#pragma unroll 1
            for (int group = i < rows ? item / LINES : groups; group < groups;
                 group += THREADS / LINES) {
                float out[4 * C];
                filter_along<C>(records + group * record_size, line, params.quads, out);
                evaluate_and_store<4>(after, target, left + 4 * group, y + i, out);
            }
        };
        slide_down_tile(
            before, step, params, left / 4, groups, top, min(top + step.band, target.height),
            [&](int i) { return line_start(params, i); }, store_lines);
    });
}
