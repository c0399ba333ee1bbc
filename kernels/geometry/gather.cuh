/* Sampling at computed coordinates: warps, rotations, remapping, and the nearest-pixel resize.
 *
 * Access   The limit is the number of cache lines that each load of a warp touches. So a warp
 *          samples a compact 8x4 rectangle of results, and each lane reads its rows of taps as
 *          aligned words. The block's 64x32 results then go through shared memory, to be
 *          stored in rows.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "filters/combine.cuh"
#include "geometry/sampling.h"
#include "stage/border.cuh"
#include "stage/cover.cuh"

constexpr int C = Before::channels, TILE_WIDTH = 64, TILE_HEIGHT = 32;
typedef Before::Value Value; /* float, unless TAPS is 1 */
typedef Combine<LC_SUM, FINITE> Taps;

/* Reads one tap, which may lie in the border. */
template <typename Out>
LC_INLINE void read_tap(const Before &before, const lc_border &border, int x, int y, Out (&v)[C])
{
    if (border.mode == LC_CONSTANT &&
        ((unsigned)x >= (unsigned)border.width || (unsigned)y >= (unsigned)border.height))
        paint_outside<1, C>(border, x, y, v);
    else
        evaluate<1>(before, lc_border_index(border.mode, x, border.width),
                    lc_border_index(border.mode, y, border.height), nullptr, v);
}

/* Rotates `values` down by one, and returns the one that was first. A loop that is not unrolled can
 * thus go through them with no run-time index, which would move them to local memory. */
LC_INLINE float rotate(float (&values)[TAPS])
{
    float first = values[0];
#pragma unroll
    for (int i = 0; i < TAPS; i++)
        values[i] = i + 1 < TAPS ? values[(i + 1) % TAPS] : first;
    return first;
}

LC_INLINE void add(float (&total)[C], float weight, const float *v)
{
#pragma unroll
    for (int c = 0; c < C; c++)
        total[c] = Taps::add(total[c], weight, v[c]);
}

/* The weighted sum of TAPS x TAPS pixels. A window that lies wholly Inside the image is read two
 * pixels at a time. */
template <bool Inside, typename Out>
LC_INLINE void sum_window(const Before &before, const lc_border &border, lc_position at_x,
                          lc_position at_y, Out (&out)[C])
{
    int x = lc_first_tap(at_x, TAPS), y = lc_first_tap(at_y, TAPS);
    float along[TAPS], down[TAPS];
    lc_tap_weights(at_x.fraction, TAPS, along);
    lc_tap_weights(at_y.fraction, TAPS, down);
#pragma unroll(Inside &&TAPS == 2 ? 2 : 1)
    for (int j = 0; j < TAPS; j++) {
        Out row[C] = {};
#pragma unroll(Inside ? TAPS / 2 : 1)
        for (int i = 0; i < TAPS; i += 1 + Inside) {
            Out v[(1 + Inside) * C];
            if constexpr (Inside)
                evaluate<2>(before, x + i, y + j, nullptr, v);
            else
                read_tap(before, border, x + i, y + j, v);
            add(row, rotate(along), v);
            if constexpr (Inside)
                add(row, rotate(along), v + C);
        }
        add(out, rotate(down), row);
    }
}

/* Converts a position in the whole input to one in the part that starts at `origin`. */
LC_INLINE lc_position in_part(lc_position at, int origin)
{
    return {at.pixel - (CROPPED ? origin : 0), at.fraction};
}

template <typename Out>
LC_INLINE void sample(const Before &before, const lc_step_args &step, double x, double y,
                      Out (&out)[C])
{
    const lc_border &border = step.border;
    lc_position at_x = in_part(lc_locate_unchecked(x), step.input_x);
    lc_position at_y = in_part(lc_locate_unchecked(y), step.input_y);
    int left = lc_first_tap(at_x, TAPS), top = lc_first_tap(at_y, TAPS);
    bool inside = lc_fits_fixed(x) & lc_fits_fixed(y) &
                  (unsigned)left < (unsigned)max(border.width - TAPS + 1, 0) &
                  (unsigned)top < (unsigned)max(border.height - TAPS + 1, 0);
    if (inside) {
        if constexpr (TAPS == 1)
            evaluate<1>(before, left, top, nullptr, out);
        else
            sum_window<true>(before, border, at_x, at_y, out);
    } else {
        at_x = in_part(lc_locate(x), step.input_x);
        at_y = in_part(lc_locate(y), step.input_y);
        if constexpr (TAPS == 1)
            read_tap(before, border, lc_first_tap(at_x, 1), lc_first_tap(at_y, 1), out);
        else
            sum_window<false>(before, border, at_x, at_y, out);
    }
}

/* The input coordinate, along one axis, that result pixel (x, y) samples. */
LC_INLINE double locate(const lc_step_args &step, const lc_sampling &sampling, int axis, int x,
                        int y)
{
    if constexpr (GEOMETRY == LC_REMAP)
        return __ldg((const float *)source_row<false>(step.images[axis], y) + x);
    else if constexpr (CROPPED)
        return lc_project(&sampling, GEOMETRY, axis, x + step.result_x, y + step.result_y);
    else
        return lc_project(&sampling, GEOMETRY, axis, x, y);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_gather(const After after, const lc_target target, const lc_work_size work,
                  const Before before, const lc_step_args step, const lc_gather gather)
{
    __shared__ uint4 tile[C][TILE_HEIGHT][TILE_WIDTH / 4 + 2];
    for_each_tile(work, [&](int column, int row) {
        int across = threadIdx.x / 32 * 8 + threadIdx.x % 8;
        int x = min(column * TILE_WIDTH + across, target.width - 1);
#pragma unroll 1
        for (int round = 0; round < TILE_HEIGHT / 4; round++) {
            int down = round * 4 + lane_index() / 8,
                y = min(row * TILE_HEIGHT + down, target.height - 1);
            Value out[C] = {};
            sample(before, step, locate(step, gather.sampling, 0, x, y),
                   locate(step, gather.sampling, 1, x, y), out);
#pragma unroll
            for (int c = 0; c < C; c++)
                ((unsigned *)tile[c][down])[across] = to_bits(out[c]);
        }
        __syncthreads();

#pragma unroll 1
        for (int down = threadIdx.x / (TILE_WIDTH / 4); down < TILE_HEIGHT;
             down += THREADS / (TILE_WIDTH / 4)) {
            int quad = threadIdx.x % (TILE_WIDTH / 4), y = row * TILE_HEIGHT + down;
            Value out[4 * C];
#pragma unroll
            for (int c = 0; c < C; c++) {
                uint4 four = tile[c][down][quad];
                const unsigned bits[] = {four.x, four.y, four.z, four.w};
#pragma unroll
                for (int i = 0; i < 4; i++)
                    from_bits(bits[i], out[i * C + c]);
            }
            lc_target part = target;
            part.end = y < target.height ? target.end : 0;
            evaluate_and_store<4, TILE_WIDTH / 4>(after, part, column * TILE_WIDTH + 4 * quad,
                                                  min(y, target.height - 1), out);
        }
    });
}
