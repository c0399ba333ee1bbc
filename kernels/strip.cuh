/* A warp sliding down a strip of the image, with its window in registers. Each lane has P adjacent
 * pixels, and gets its neighbours' by shuffle; the lanes at the two ends only feed the others.
 * There is no shared memory and no barrier. A block is one warp, so the compiler knows that rows,
 * branches and weights are the same for all its lanes, and keeps them out of their registers. */
#pragma once

#include "border.cuh"
#include "cover.cuh"

/* A lane's P pixels with R more on each side. */
template <int P, int C, int R, typename Value>
LC_INLINE void widen(const Value (&own)[P * C], Value (&wide)[(P + 2 * R) * C])
{
#pragma unroll
    for (int i = -R; i < P + R; i++) {
        int lanes = (i + R * P) / P - R, at = i - lanes * P;
#pragma unroll
        for (int c = 0; c < C; c++) {
            Value v = own[at * C + c];
            wide[(i + R) * C + c] = lanes < 0   ? __shfl_up_sync(ALL_LANES, v, -lanes)
                                    : lanes > 0 ? __shfl_down_sync(ALL_LANES, v, lanes)
                                                : v;
        }
    }
}

/* Each lane stands for one column outside the image: 16 before it, and 16 after. */
LC_INLINE int outside_index(int size)
{
    return lane_index() - 16 + (lane_index() < 16 ? 0 : size);
}

LC_INLINE int lane_standing_for(int index, int size)
{
    return index + 16 - (index < 0 ? 0 : size);
}

/* Replaces those of a lane's pixels that lie beside the image; x is a multiple of P. */
template <int P, typename Input>
LC_INLINE void fold_columns(const Input &input, int width, int column, int x, int y,
                            typename Input::Value (&row)[P * Input::channels])
{
    constexpr int C = Input::channels;
    typename Input::Value pixel[C];
    evaluate<1>(input, column, y, nullptr, pixel);
#pragma unroll
    for (int i = 0; i < P; i++)
#pragma unroll
        for (int c = 0; c < C; c++) {
            auto v = __shfl_sync(ALL_LANES, pixel[c], (lane_standing_for(x, width) + i) & 31);
            if ((unsigned)(x + i) >= (unsigned)width)
                row[i * C + c] = v;
        }
}

/* Makes `row`, which was read from row `from`, row y of the image and its border. */
template <int P, typename Input>
LC_INLINE void apply_border(const Input &input, const lc_border &border, bool at_side, int column,
                            int x, int y, int from,
                            typename Input::Value (&row)[P * Input::channels])
{
    /* Hides that x never changes, or all that follows from it would be kept in registers. */
    x = __shfl_sync(ALL_LANES, x, lane_index());
    if (border.mode == LC_CONSTANT)
        paint_outside<P, Input::channels>(border, x, y, row);
    else if (at_side)
        fold_columns<P>(input, border.width, column, x, from, row);
}

/* Where a lane is. Its warp is to store columns `left` to `right`, as far as the image goes. */
struct Place {
    int x, left, right;
};

/* Feeds a Window each row of a band, and `reach` more above and below, with the loads of the next
 * `Ahead` rows in flight. A Window has
 *
 *   Result, pixels, x_radius, y_radius
 *   push(skeleton, row, odd, out)   takes a row, and gives the result y_radius before it; `odd`
 *                                   counts from the first row
 *
 * and store(place, y, wanted, values) is given each result. */
template <typename Window, int Ahead, typename Input, typename Store>
LC_INLINE void slide(const Input &input, const lc_skeleton &skeleton, const lc_cover &cover,
                     Store store)
{
    constexpr int P = Window::pixels, reach = Window::y_radius, C = Input::channels;
    constexpr int feeders = (Window::x_radius + P - 1) / P, stride = (32 - 2 * feeders) * P;
    const lc_border &border = skeleton.border;
    int folded_column = lc_fold_near(border.mode, outside_index(border.width), border.width);
    auto fold = [&](int y) { return lc_fold_near(border.mode, y, border.height); };

    for_each_tile(cover, [&](int strip, int band) {
        int left = strip * stride, top = band * skeleton.band;
        Place place = {left + (lane_index() - feeders) * P, left, left + stride};
        int rows = min(skeleton.band, border.height - top), last = top + rows - 1 + reach;
        bool at_side = left < Window::x_radius || place.right + Window::x_radius > border.width;

        Window window = {};
        typename Input::template Raw<P> raw[Ahead] = {};
        int from[Ahead];
#pragma unroll
        for (int d = 0; d < Ahead; d++)
            input.fetch(raw[d], place.x, from[d] = fold(min(top - reach + d, last)));
#pragma unroll 1
        for (int first = top - reach; first <= last; first += Ahead) {
#pragma unroll
            for (int d = 0; d < Ahead; d++) {
                int y = first + d;
                typename Input::Value row[P * C];
                input.eval(raw[d], place.x, from[d], nullptr, row);
                if (__builtin_expect(at_side || from[d] != y, false))
                    apply_border<P>(input, border, at_side, folded_column, place.x, y, from[d],
                                    row);
                input.fetch(raw[d], place.x, from[d] = fold(min(y + Ahead, last)));

                /* Rows outside the band are made too, and stored nowhere. A branch around them
                 * would have the compiler put off the window's work, and keep its inputs as well.
                 */
                typename Window::Result out[P * C];
                window.push(skeleton, row, d % 2, out);
                bool wanted = (unsigned)(y - reach - top) < (unsigned)rows;
                store(place, wanted ? y - reach : top, wanted, out);
            }
        }
    });
}

/* The usual `store`: the last stage, for the lanes that are not just feeders. */
template <int P, typename Stage, typename Core>
LC_INLINE void finish_strip(const Stage &after, lc_target target, Place place, int y, bool wanted,
                            Core core)
{
    constexpr int pixel = Stage::channels * sizeof(typename Stage::Type);
    target.begin = place.left * pixel;
    target.end = wanted ? min(target.end, place.right * pixel) : 0;
    finish<P, 32>(after, target, place.x, y, core);
}
