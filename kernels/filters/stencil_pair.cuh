/* Two stencils in a row, with the image between them kept in registers.
 *
 * Traffic  The input and the result once; strips and bands overlap by the sum of the radii.
 * Work     That of the two stencils, less a store, a load and their conversions.
 * Needs    The second stencil's border is replicated or constant, and the stage between the two
 *          has no loads.
 * Launch   Any grid; blocks of 32 x 1. */
#include "filters/windows.cuh"

/* A Window (see filters/strip.cuh) made of two. The intermediate image is rounded to its type, as
 * if it had been stored. Outside that image the second stencil must see its own border, and not
 * what the first window computes there. */
struct Pair {
    typedef TapLayout<X_RADIUS, Y_RADIUS, MERGED, INSETS> Layout;
    typedef TapLayout<X_RADIUS_2, Y_RADIUS_2, MERGED_2, INSETS_2> Layout2;
    typedef StencilWindow<Before, PIXELS, FORM, COMBINE, Layout, FINITE> First;
    typedef StencilWindow<Before2, PIXELS, FORM_2, COMBINE_2, Layout2, FINITE_2> Second;
    typedef Second::Result Result;
    typedef Before2::Value Value;
    static constexpr int C = Before2::channels, N = PIXELS * C, channels = C, pixels = PIXELS;
    static constexpr int x_radius = X_RADIUS + X_RADIUS_2, y_radius = Y_RADIUS + Y_RADIUS_2;

    struct Params {
        const lc_stencil &first, &second;
        const Before2 &between;
        const lc_border &border; /* of the second stencil */
        Shift shift;             /* of the first */
    };

    First first;
    Second second;

    /* Applies a replicated border to `row`, which is row y of the intermediate image.
     *
     *   left, right   the warp's row goes through shared memory, and is read at clamped columns
     *   below         shared memory is no longer written, so it still holds the image's last row
     *   above         these came before row 0 was known, so row 0 is now pushed in their place */
    LC_METHOD void replicate(const Params &params, int x, int y, Value (&row)[N])
    {
        __shared__ Value line[32 * N];
        __syncwarp();
#pragma unroll
        for (int k = 0; k < N; k++)
            if (y < params.border.height)
                line[lane_index() * N + k] = row[k];
        __syncwarp();
        int line_start = x - lane_index() * PIXELS;
#pragma unroll
        for (int k = 0; k < N; k++) {
            int column = lc_iclamp(x + k / C, 0, params.border.width - 1);
            row[k] = line[lc_iclamp(column - line_start, 0, 32 * PIXELS - 1) * C + k % C];
        }
#pragma unroll 1
        for (int above = 0; y == 0 && above < Y_RADIUS_2; above++) {
            Result unused[N];
            second.push(params.second, row, RowPlace{}, unused);
        }
    }

    LC_METHOD void push(const Params &params,
                        const Before::Value (&input)[PIXELS * Before::channels], RowPlace at,
                        Result (&out)[N])
    {
        First::Result filtered[PIXELS * Before::channels];
        first.push(params.first, input, at, filtered);
        int x = at.x - params.shift.x, y = at.y - params.shift.y - Y_RADIUS;
        Value row[N];
        evaluate<PIXELS>(params.between, x, y, filtered, row);

        const lc_border &border = params.border;
        int left = at.warp_x - params.shift.x;
        bool at_edge =
            left < 0 || left + 32 * PIXELS > border.width || y <= 0 || y >= border.height - 1;
        if (!at.clear && __builtin_expect(at_edge, false)) {
            x = hide_from_optimiser(x);
            if (border.mode == LC_CONSTANT)
                paint_outside<PIXELS, C>(border, x, y, row);
            else
                replicate(params, x, y, row);
        }
        second.push(params.second, row, at, out);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_stencil_pair(const After after, const lc_target target, const lc_work_size work,
                        const Before before, const lc_step_args step, const lc_stencil stencil,
                        const Before2 between, const lc_step_args step_2,
                        const lc_stencil stencil_2)
{
    Shift first = shift_of<CROPPED>(step), second = shift_of<CROPPED>(step_2);
    Pair::Params params = {stencil, stencil_2, between, step_2.border, first};
    /* A row of the input gives the intermediate row that is Y_RADIUS above it. The first and last
     * of those are left out, since Pair::replicate must see them. */
    int top = first.y + Y_RADIUS;
    Interior interior = {first.x, top + 1, first.x + step_2.border.width,
                         min(top + step_2.border.height - 1, step.border.height)};
    slide_window<Pair, AHEAD, UNROLL, CROPPED, TWO_LOOPS>(
        before, step, {first.x + second.x, first.y + second.y}, target.height, params, work,
        [&](Place place, int y, bool wanted, const Pair::Result *values) {
            store_strip<PIXELS>(after, target, place, y, wanted, values);
        },
        interior);
}
