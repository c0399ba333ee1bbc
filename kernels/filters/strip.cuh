/* A warp sliding down the image, with a filter's window in registers. The image is cut into
 * vertical strips, each about a warp wide, and each strip into bands of rows. A warp does one band
 * of one strip at a time.
 *
 * Each lane has P adjacent pixels, and gets its neighbours' by shuffle. The halo lanes at the two
 * ends only supply pixels to the others, and store nothing, so strips overlap:
 *
 *     | halo |  lanes that store  | halo |
 *                          | halo |  lanes that store  | halo |
 *
 * There is no shared memory and no barrier. A block is one warp, so the compiler knows that rows,
 * branches and weights are the same for all its lanes, and keeps them in uniform registers. */
#pragma once

#include "stage/border.cuh"
#include "stage/cover.cuh"

/* Extends a lane's P pixels by R on each side, taken from the neighbouring lanes. */
template <int P, int C, int R, typename Value>
LC_INLINE void add_halo(const Value (&own)[P * C], Value (&wide)[(P + 2 * R) * C])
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

/* At the image's left and right edges, each lane also loads one border pixel for the warp: lanes 0
 * to 15 have columns -16 to -1, and the rest have the 16 columns from `size` on. This gives the
 * lane's column, and lane_holding is its inverse. */
LC_INLINE int outside_index(int size)
{
    return lane_index() - 16 + (lane_index() < 16 ? 0 : size);
}

LC_INLINE int lane_holding(int index, int size)
{
    return index + 16 - (index < 0 ? 0 : size);
}

/* Returns `value`, through a shuffle that the compiler cannot see through. Use it in a rare branch
 * of a loop. Otherwise the compiler hoists all that depends on the value out of the loop, and holds
 * the results in registers throughout. */
LC_INLINE int hide_from_optimiser(int value)
{
    return __shfl_sync(ALL_LANES, value, lane_index());
}

/* The loads for one row of a strip: a lane's own pixels, and at the image's edge its one border
 * pixel. `from` is the image row that they were loaded from. */
template <typename Input, int P>
struct StripRow {
    static constexpr int C = Input::channels;
    typename Input::template Raw<P> own;
    typename Input::template Raw<1> outside;
    int from;

    /* Replaces the pixels of `row` that lie outside the image with the border's. Unless Cropped, x
     * is a multiple of P, so a run that starts left of the image lies wholly left of it. */
    template <bool Cropped>
    LC_METHOD void apply_border(const Input &input, const lc_border &border, bool reads_border,
                                int column, int x, int y, typename Input::Value (&row)[P * C])
    {
        x = hide_from_optimiser(x);
        if (border.mode == LC_CONSTANT)
            paint_outside<P, C>(border, x, y, row);
        if (!reads_border)
            return;
        typename Input::Value pixel[C];
        input.eval(outside, column, from, nullptr, pixel);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            int lane = Cropped ? lane_holding(x + k / C, border.width)
                               : lane_holding(x, border.width) + k / C;
            auto v = __shfl_sync(ALL_LANES, pixel[k % C], lane & 31);
            if ((unsigned)(x + k / C) >= (unsigned)border.width)
                row[k] = v;
        }
    }
};

/* Where a lane is in the result: x is its first column. Its warp stores columns `left` to `right`
 * (exclusive), or up to the image's edge. */
struct Place {
    int x, left, right;
};

/* Where a row that is given to a Window lies in the input. */
struct RowPlace {
    int x, warp_x; /* the first column of this lane, and of lane 0 */
    int y;
    bool odd;   /* counting from the first row that the Window was given */
    bool clear; /* the warp's row is in the Interior; known at compile time */
};

/* A part of the input in which no border matters: columns `left` to `right` and rows `top` to
 * `bottom`, both exclusive of the second. */
struct Interior {
    int left, top, right, bottom;
};

template <bool Value>
struct Constant {
    static constexpr bool value = Value;
};

/* The offset from result to input coordinates: see lc_shift_x. It is 0 unless Cropped. */
struct Shift {
    int x, y;
};

template <bool Cropped>
LC_INLINE Shift shift_of(const lc_step_args &step)
{
    return {Cropped ? lc_shift_x(&step) : 0, Cropped ? lc_shift_y(&step) : 0};
}

/* Reorders the tiles so that those of the first and the last strip come before all others. They
 * have the border to apply, so they take longest, and would otherwise hold up the kernel's end. */
LC_INLINE void put_sides_first(const lc_work_size &work, int &strip, int &band)
{
    unsigned tile = band * work.columns + strip, sides = 2 * work.rows;
    if (work.columns <= 2)
        return;
    if (tile < sides) {
        strip = tile % 2 * (work.columns - 1);
        band = tile / 2;
    } else {
        strip = 1 + (tile - sides) % (work.columns - 2);
        band = (tile - sides) / (work.columns - 2);
    }
}

/* Pushes each row of a band through a Window, with y_radius more rows above and below. Meanwhile
 * the next row is being loaded into registers, and the next `Ahead` rows into the L2 cache. Loading
 * more rows into registers gains nothing, since a warp that waits for one load waits for all that
 * it has issued.
 *
 * A Window is a filter's state for one lane. It has
 *
 *   Result, channels, pixels, x_radius, y_radius
 *   push(params, row, row_place, out)   takes an input row, and gives the result row that is
 *                                       y_radius above it
 *
 * Each result row goes to store(place, y, wanted, values), which must write nothing unless
 * `wanted`. The result has `height` rows; unless Cropped, so has the input.
 *
 * If TwoLoops, rows in the `interior` have a loop of their own, with no branches for the border. */
template <typename Window, int Ahead, int Unroll, bool Cropped, bool TwoLoops = false,
          typename Input, typename Params, typename Store>
LC_INLINE void slide_window(const Input &input, const lc_step_args &step, Shift shift, int height,
                            const Params &params, const lc_work_size &work, Store store,
                            Interior interior = {})
{
    constexpr int P = Window::pixels, radius = Window::y_radius, C = Input::channels;
    constexpr int halo_lanes = (Window::x_radius + P - 1) / P, stride = (32 - 2 * halo_lanes) * P;
    typedef typename Input::Value Row[P * C];
    typedef typename Window::Result Results[P * Window::channels];
    const lc_border &border = step.border;
    int border_column =
        lc_border_index_near(border.mode, outside_index(border.width), border.width);

    for_each_tile(work, [&](int strip, int band) {
        put_sides_first(work, strip, band);
        int left = strip * stride, top = band * step.band;
        Place place = {left + (lane_index() - halo_lanes) * P, left, left + stride};
        int rows = min(step.band, (Cropped ? height : border.height) - top);
        /* These are in the input's coordinates: the lane's first column, the row that result row
         * `top` is centred on, and the last row to read. */
        int x = place.x + shift.x, centre = top + shift.y, last = centre + rows - 1 + radius;
        bool at_side = left + shift.x < Window::x_radius ||
                       place.right + shift.x + Window::x_radius > border.width;
        bool reads_border = at_side && border.mode != LC_CONSTANT;

        StripRow<Input, P> next = {};
        auto fetch = [&](int y) {
            next.from = lc_border_index_near(border.mode, min(y, last), border.height);
            input.fetch(next.own, x, next.from);
            if (__builtin_expect(reads_border, false))
                input.fetch(next.outside, border_column, next.from);
        };
        auto prefetch_row = [&](int y) {
            if ((unsigned)y <= (unsigned)min(last, border.height - 1))
                input.template prefetch<P>(x, y);
        };

        Window window = {};
        fetch(centre - radius);
#pragma unroll
        for (int d = 1; d < Ahead; d++)
            prefetch_row(centre - radius + d);
        int warp_x = left + shift.x - halo_lanes * P;
        auto take_rows = [&](int first, auto in_interior) {
            constexpr bool clear = decltype(in_interior)::value;
#pragma unroll
            for (int d = 0; d < Unroll; d++) {
                int y = first + d;
                Row row;
                input.eval(next.own, x, next.from, nullptr, row);
                if constexpr (clear) {
                    input.fetch(next.own, x, next.from = y + 1);
                } else {
                    if (__builtin_expect(at_side || next.from != y, false))
                        next.template apply_border<Cropped>(input, border, reads_border,
                                                            border_column, x, y, row);
                    fetch(y + 1);
                }
                prefetch_row(y + Ahead);

                /* Result rows outside the band are computed too, but not stored. With a branch
                 * around them, the compiler delays the window's arithmetic, and so needs registers
                 * for its inputs as well. */
                Results out;
                window.push(params, row, {x, warp_x, y, d % 2 != 0, clear}, out);

                bool wanted = (unsigned)(y - radius - centre) < (unsigned)rows;
                store(place, wanted ? y - radius - shift.y : top, wanted, out);
            }
        };

        bool crosses_interior =
            TwoLoops && warp_x >= interior.left && warp_x + 32 * P <= interior.right;
        int last_clear = min(last, interior.bottom - 1 - Unroll);
#pragma unroll 1
        for (int first = centre - radius; first <= last; first += Unroll) {
            if (crosses_interior && first >= interior.top) {
#pragma unroll 1
                for (; first <= last_clear; first += Unroll)
                    take_rows(first, Constant<true>{});
                if (first > last)
                    break;
            }
            take_rows(first, Constant<false>{});
        }
    });
}

/* The usual `store` for slide_window: runs the last stage, and stores all but the halo lanes. */
template <int P, typename Stage, typename Result>
LC_INLINE void store_strip(const Stage &after, lc_target target, Place place, int y, bool wanted,
                           Result skeleton_result)
{
    constexpr int pixel = Stage::channels * sizeof(typename Stage::Type);
    target.begin = place.left * pixel;
    target.end = wanted ? min(target.end, place.right * pixel) : 0;
    evaluate_and_store<P, 32>(after, target, place.x, y, skeleton_result);
}
