/* Sampling at computed places: warps, rotations, remapping, and the nearest-pixel resize.
 *
 * Access   What limits it is the number of cache lines that each load of a warp touches. So a warp
 *          samples a compact patch of 8x4 results, a lane reading each row of its taps as aligned
 *          words, and the block's 64x32 results go through shared memory to be stored in rows.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "border.cuh"
#include "combine.cuh"
#include "cover.cuh"
#include "sampling.h"

constexpr int C = Before::channels, WIDE = 64, HIGH = 32;
typedef Before::Value Value; /* float, unless TAPS is 1 */
typedef Combine<LC_SUM, FINITE> Taps;

/* Any window, a tap at a time. */
template <typename Out>
LC_INLINE void read_tap(const Before &before, const lc_border &border, int x, int y, Out (&v)[C])
{
    if (border.mode == LC_CONSTANT &&
        ((unsigned)x >= (unsigned)border.width || (unsigned)y >= (unsigned)border.height))
        paint_outside<1, C>(border, x, y, v);
    else
        evaluate<1>(before, lc_fold(border.mode, x, border.width),
                    lc_fold(border.mode, y, border.height), nullptr, v);
}

/* The first of `values`, each of which then moves down one and the first to the end. */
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
        total[c] = Taps::step(total[c], weight, v[c]);
}

/* A window that lies wholly Inside is read two pixels at a time. */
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

template <typename Out>
LC_INLINE void sample(const Before &before, const lc_border &border, double x, double y,
                      Out (&out)[C])
{
    lc_position at_x = lc_locate_near(x), at_y = lc_locate_near(y);
    int left = lc_first_tap(at_x, TAPS), top = lc_first_tap(at_y, TAPS);
    bool inside = lc_is_near(x) & lc_is_near(y) &
                  (unsigned)left < (unsigned)max(border.width - TAPS + 1, 0) &
                  (unsigned)top < (unsigned)max(border.height - TAPS + 1, 0);
    if constexpr (TAPS == 1) {
        if (inside)
            evaluate<1>(before, left, top, nullptr, out);
        else
            read_tap(before, border, lc_first_tap(lc_locate(x), 1), lc_first_tap(lc_locate(y), 1),
                     out);
    } else if (inside) {
        sum_window<true>(before, border, at_x, at_y, out);
    } else {
        sum_window<false>(before, border, lc_locate(x), lc_locate(y), out);
    }
}

LC_INLINE double locate(const lc_gather &gather, const lc_source &table, int axis, int x, int y)
{
    if constexpr (GEOMETRY == LC_BY_TABLES)
        return __ldg((const float *)source_row<false>(table, y) + x);
    else
        return lc_project(&gather, GEOMETRY, axis, x, y);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_gather(const After after, const lc_target target, const lc_cover cover,
                  const Before before, const lc_skeleton skeleton, const lc_source xs,
                  const lc_source ys)
{
    __shared__ uint4 tile[C][HIGH][WIDE / 4 + 2];
    for_each_tile(cover, [&](int column, int row) {
        int across = threadIdx.x / 32 * 8 + threadIdx.x % 8;
        int x = min(column * WIDE + across, target.width - 1);
#pragma unroll 1
        for (int round = 0; round < HIGH / 4; round++) {
            int down = round * 4 + lane_index() / 8, y = min(row * HIGH + down, target.height - 1);
            Value out[C] = {};
            sample(before, skeleton.border, locate(skeleton.gather, xs, 0, x, y),
                   locate(skeleton.gather, ys, 1, x, y), out);
#pragma unroll
            for (int c = 0; c < C; c++)
                ((unsigned *)tile[c][down])[across] = to_bits(out[c]);
        }
        __syncthreads();

#pragma unroll 1
        for (int down = threadIdx.x / (WIDE / 4); down < HIGH; down += THREADS / (WIDE / 4)) {
            int quad = threadIdx.x % (WIDE / 4), y = row * HIGH + down;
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
            finish<4, WIDE / 4>(after, part, column * WIDE + 4 * quad, min(y, target.height - 1),
                                out);
        }
    });
}
