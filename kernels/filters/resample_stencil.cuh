/* A resize in floats and then a stencil, with the image between them kept in registers.
 *
 * Traffic  The input and the result once. Tiles overlap by a group on each side, and bands by twice
 *          the stencil's radius, more than those of geometry/resample.cuh.
 * Work     The block filters vertically as that kernel does. Then each warp has a strip of the tile
 *          (see filters/strip.cuh), and each lane one group of it. A lane makes its group of
 *          ROWS_AT_ONCE rows, which share each weight that is read, and pushes them into
 *          its Window.
 * Needs    The stencil's border is replicated or constant, its x radius is at most 4, and its
 *          result starts at the same column as its input.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "filters/windows.cuh"
#include "geometry/resample_tile.cuh"

typedef TapLayout<X_RADIUS_2, Y_RADIUS_2, MERGED_2, INSETS_2> Layout;
typedef StencilWindow<Before2, 4, FORM_2, COMBINE_2, Layout, FINITE_2> Window;
constexpr int C2 = Before2::channels, PLANES = ROWS_AT_ONCE * C;
typedef Before2::Value Group[4 * C2];

/* `group` holds the pixels from `made_x`, and is the nearest group in the image to those from x.
 * This makes it the latter, by repeating the image's first or last pixel. */
LC_INLINE void replicate_sides(int width, int made_x, int x, Group &group)
{
#pragma unroll
    for (int k = C2; k < 4 * C2; k++)
        if (x < 0 || made_x + k / C2 >= width)
            group[k] = group[k - C2];
#pragma unroll
    for (int k = 0; k < 3 * C2; k++)
        if (x >= width)
            group[k] = group[3 * C2 + k % C2];
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_resample_stencil(const After after, const lc_target target, const lc_work_size work,
                            const Before before, const lc_step_args step,
                            const LC_GRID_CONSTANT lc_resample params, const Before2 between,
                            const lc_step_args step_2, const lc_stencil stencil)
{
    const lc_border &border = step_2.border;
    int tile = 4 * (((target.width + 3) / 4 + work.columns - 1) / work.columns);
    for_each_tile(work, [&](int column, int band) {
        int left = column * tile, right = min(left + tile, target.width);
        int first_group = max(left / 4 - 1, 0);
        int last_group = min((right + 3) / 4, (border.width - 1) / 4);
        /* A narrow tile leaves some warps without a strip. Which ones varies from tile to tile, to
         * load an SM's schedulers evenly. */
        int strip = (threadIdx.x / 32 + column + band) % (THREADS / 32);
        int strip_left = left + strip * 4 * LC_STRIP_GROUPS;
        Place place = {strip_left + 4 * (lane_index() - 1), strip_left,
                       min(strip_left + 4 * LC_STRIP_GROUPS, left + tile)};
        int group = lc_iclamp(place.x / 4, first_group, last_group);
        bool at_side = strip_left == 0 || place.right + 4 > border.width;

        /* The stencil takes the rows from `first` to `last` of the resized image and its border. */
        int top = band * step.band, bottom = min(top + step.band, target.height);
        int first = top + lc_shift_y(&step_2) - Y_RADIUS_2;
        int last = first + bottom - top - 1 + 2 * Y_RADIUS_2, next = first;
        Window window = {};

        /* The image's first and last rows are pushed again for the border beyond them. */
        auto take_row = [&](int y, const float(&resized)[N]) {
            Group made;
            evaluate<4>(between, 4 * group, y, resized, made);
            if (__builtin_expect(at_side, false))
                replicate_sides(border.width, 4 * group, hide_from_optimiser(place.x), made);
#pragma unroll 1
            do {
                Group row;
#pragma unroll
                for (int k = 0; k < 4 * C2; k++)
                    row[k] = made[k];
                if (__builtin_expect(border.mode == LC_CONSTANT && (at_side || next != y), false))
                    paint_outside<4, C2>(border, hide_from_optimiser(place.x), next, row);
                Window::Result out[4 * C2];
                window.push(stencil, row, RowPlace{}, out);
                int result_y = top + next - first - 2 * Y_RADIUS_2;
                store_strip<4>(after, target, place, max(result_y, top), result_y >= top, out);
            } while (__builtin_expect(++next <= (y == border.height - 1 ? last : y), false));
        };

        auto take_lines = [&](int y, int rows, const float4 *records, int first_quad) {
            const float4 *record =
                records + (group - first_group) * (LC_RECORD_WORDS(params.quads) / 4);
#pragma unroll 1
            for (int i = strip_left < right ? 0 : rows; i < rows; i += ROWS_AT_ONCE) {
                float sums[4 * PLANES];
                filter_along<PLANES>(record, shared + (i * C * LINE_QUADS - first_quad),
                                     params.quads, sums);
#pragma unroll
                for (int j = 0; j < ROWS_AT_ONCE; j++) {
                    float resized[N];
#pragma unroll
                    for (int k = 0; k < N; k++)
                        resized[k] = sums[k / C * PLANES + j * C + k % C];
                    if (i + j < rows)
                        take_row(y + i + j, resized);
                }
            }
        };
        slide_down_tile(
            before, step, params, first_group, last_group + 1 - first_group, max(first, 0),
            min(last + 1, border.height), [](int i) { return i * C * LINE_QUADS; }, take_lines);
    });
}
