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

/* The loads for one row of a strip: a lane's own pixels, and at the image's side the one outside
 * pixel that it stands for. */
template <typename Input, int P>
struct StripRow {
    static constexpr int C = Input::channels;
    typename Input::template Raw<P> own;
    typename Input::template Raw<1> outside;
    int from;

    /* Makes `row` row y of the image and its border; x is a multiple of P. */
    LC_METHOD void apply_border(const Input &input, const lc_border &border, bool folds, int column,
                                int x, int y, typename Input::Value (&row)[P * C])
    {
        /* Hides that x never changes, or all that follows from it would be kept in registers. */
        x = __shfl_sync(ALL_LANES, x, lane_index());
        if (border.mode == LC_CONSTANT)
            paint_outside<P, C>(border, x, y, row);
        if (!folds)
            return;
        typename Input::Value pixel[C];
        input.eval(outside, column, from, nullptr, pixel);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            auto v = __shfl_sync(ALL_LANES, pixel[k % C],
                                 (lane_standing_for(x, border.width) + k / C) & 31);
            if ((unsigned)(x + k / C) >= (unsigned)border.width)
                row[k] = v;
        }
    }
};

/* Where a lane is. Its warp is to store columns `left` to `right`, as far as the image goes. */
struct Place {
    int x, left, right;
};

/* Feeds a Window each row of a band, and `reach` more above and below. The next row is on its way
 * to registers, and the next `Ahead` to the L2 cache: more rows in registers gain nothing, since a
 * warp that waits for one load waits for all that it has issued. A Window has
 *
 *   Result, pixels, x_radius, y_radius
 *   push(skeleton, row, odd, out)   takes a row, and gives the result y_radius before it; `odd`
 *                                   counts from the first row
 *
 * and store(place, y, wanted, values) is given each result. */
template <typename Window, int Ahead, int Unroll, typename Input, typename Store>
LC_INLINE void slide(const Input &input, const lc_skeleton &skeleton, const lc_cover &cover,
                     Store store)
{
    constexpr int P = Window::pixels, reach = Window::y_radius, C = Input::channels;
    constexpr int feeders = (Window::x_radius + P - 1) / P, stride = (32 - 2 * feeders) * P;
    typedef typename Input::Value Row[P * C];
    typedef typename Window::Result Results[P * C];
    const lc_border &border = skeleton.border;
    int folded_column = lc_fold_near(border.mode, outside_index(border.width), border.width);

    for_each_tile(cover, [&](int strip, int band) {
        int left = strip * stride, top = band * skeleton.band;
        Place place = {left + (lane_index() - feeders) * P, left, left + stride};
        int rows = min(skeleton.band, border.height - top), last = top + rows - 1 + reach;
        bool at_side = left < Window::x_radius || place.right + Window::x_radius > border.width;
        bool folds = at_side && border.mode != LC_CONSTANT;

        StripRow<Input, P> next = {};
        auto fetch = [&](int y) {
            next.from = lc_fold_near(border.mode, min(y, last), border.height);
            input.fetch(next.own, place.x, next.from);
            if (__builtin_expect(folds, false))
                input.fetch(next.outside, folded_column, next.from);
        };
        auto hint = [&](int y) {
            if ((unsigned)y <= (unsigned)min(last, border.height - 1))
                input.template hint<P>(place.x, y);
        };

        Window window = {};
        fetch(top - reach);
#pragma unroll
        for (int d = 1; d < Ahead; d++)
            hint(top - reach + d);
#pragma unroll 1
        for (int first = top - reach; first <= last; first += Unroll) {
#pragma unroll
            for (int d = 0; d < Unroll; d++) {
                int y = first + d;
                Row row;
                input.eval(next.own, place.x, next.from, nullptr, row);
                if (__builtin_expect(at_side || next.from != y, false))
                    next.apply_border(input, border, folds, folded_column, place.x, y, row);
                fetch(y + 1);
                hint(y + Ahead);

                /* Rows outside the band are made too, and stored nowhere: a branch around them
                 * has the compiler put off the window's work, and keep its inputs as well. */
                Results out;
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
