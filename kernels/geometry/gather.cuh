/* Sampling at computed coordinates: warps, rotations, remapping, and the nearest-pixel resize.
 *
 * Traffic  The input and the result once. The patches of neighbouring tiles overlap, in the cache.
 * Access   A block makes a tile that is step.band rows high, and 64 pixels wide if that is over 32,
 *          or else 32. It first copies the patch of input under the tile to shared memory, through
 *          the stage before the skeleton and the border rule. Each thread then samples down one
 *          column of the tile. If the patch would not fit, as in a steep reduction, threads read
 *          their taps straight from the input.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "geometry/gather_direct.cuh"
#include "stage/cover.cuh"

constexpr int LONGEST_SIDE = 64;
typedef Terms<GEOMETRY> Line;

/* A rectangle of the result. */
struct Tile {
    int left, top, width, height;
};

/* Finds a tile's patch from the places of an 8x4 grid of its pixels, one for each lane of the warp
 * that calls this. The corners bound an affine map exactly. Any other map is given a margin, and
 * may still have pixels that sample outside the patch. */
LC_INLINE Patch find_patch(const Before &before, const lc_step_args &step, const double *matrix,
                           const Tile &tile)
{
    constexpr int margin = GEOMETRY == LC_REMAP ? 2 : 0;
    Line column, row;
    column.find(step, matrix, 0, tile.left + lane_index() % 8 * (tile.width - 1) / 7);
    row.find(step, matrix, 1, tile.top + lane_index() / 8 * (tile.height - 1) / 3);
    Window at = column.with(step, row);
    int x = at.x, y = at.y;
    int2 least = {x - margin, y - margin}, greatest = {x + margin, y + margin};
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2) {
        least.x = min(least.x, __shfl_xor_sync(ALL_LANES, least.x, lanes));
        least.y = min(least.y, __shfl_xor_sync(ALL_LANES, least.y, lanes));
        greatest.x = max(greatest.x, __shfl_xor_sync(ALL_LANES, greatest.x, lanes));
        greatest.y = max(greatest.y, __shfl_xor_sync(ALL_LANES, greatest.y, lanes));
    }
    /* The change from the left of the tile to its right. */
    int dx = __shfl_xor_sync(ALL_LANES, x, 7) - x, dy = __shfl_xor_sync(ALL_LANES, y, 7) - y;
    return patch_around(before, least, greatest, (dx ^ dy) < 0);
}

/* The window of a pixel, counted from the patch's corner. A patch is under 512 pixels each way, so
 * for an affine map the wrapped terms are enough, and a coordinate costs one addition. */
template <int Geometry>
LC_INLINE Window window_in_patch(const lc_step_args &step, const Patch &patch,
                                 const Terms<Geometry> &column, const Terms<Geometry> &row)
{
    if constexpr (Geometry == LC_AFFINE) {
        constexpr unsigned pixel = 1 << LC_FRACTION_BITS;
        constexpr unsigned to_first_tap = TAPS == 1 ? pixel / 2 : pixel - TAPS / 2 * pixel;
        unsigned x = column.wrapped[0] + to_first_tap - patch.left * pixel + row.wrapped[0];
        unsigned y = column.wrapped[1] + to_first_tap - patch.top * pixel + row.wrapped[1];
        return {(int)(x / pixel), (int)(y / pixel), (int)x, (int)y};
    } else {
        Window at = column.with(step, row);
        return {at.x - patch.left, at.y - patch.top, at.x_fraction, at.y_fraction};
    }
}

/* Runs the last stage on one pixel for each lane, and stores the warp's 32 adjacent pixels. */
template <typename Stage>
LC_INLINE void store_pixel(const Stage &after, const lc_target &target, int x, int y,
                           const Value (&sampled)[C])
{
    if constexpr (sizeof(typename Stage::Type) == 1 && Stage::channels == 3) {
        /* Three lanes in four each store a word, with bytes from the next lane. */
        float value[3];
        evaluate<1>(after, x, y, sampled, value);
        const float padded[] = {value[0], value[1], value[2], value[2]};
        unsigned own = Sample<u8>::pack(padded), next = __shfl_down_sync(ALL_LANES, own, 1);
        int k = x & 3, offset = 3 * x + k;
        unsigned word = __byte_perm(own, next, k == 0 ? 0x4210 : k == 1 ? 0x5421 : 0x6542);
        unsigned *at = (unsigned *)row_address(target.address + offset, target.pitch, y);
        if (k < 3 & offset < target.end)
            *at = word;
    } else {
        evaluate_and_store<1, 32>(after, target, x, y, sampled);
    }
}

/* A thread's work in a tile: every stride-th row of one column. Below the tile's last row, it
 * repeats that row, which costs less than a branch. */
struct Column {
    const After &after;
    const lc_target &target;
    const Tile &tile;
    const Line &terms, *rows;
    int x, down, stride;

    /* Makes Rows pixels at a time, from the windows that locate(column, row) gives. Stops, for the
     * whole warp, at the first of those that `accepts` refuses. */
    template <int Rows, typename Locate, typename Accepts, typename Sampler>
    LC_METHOD void make(Locate locate, Accepts accepts, Sampler sample)
    {
        const Line column = terms;
#pragma unroll 1
        for (; down < tile.height; down += Rows * stride) {
            Window at[Rows];
            Value out[Rows][C] = {};
#pragma unroll
            for (int k = 0; k < Rows; k++)
                at[k] = locate(column, rows[down + k * stride]);
            if (!accepts(at))
                return;
#pragma unroll
            for (int k = 0; k < Rows; k++)
                sample(at[k], out[k]);
#pragma unroll
            for (int k = 0; k < Rows; k++)
                store_pixel(after, target, x, tile.top + min(down + k * stride, tile.height - 1),
                            out[k]);
        }
    }
};

/* Whether all these windows, in all the warp's lanes, lie in a rectangle at (0, 0). */
template <int N>
LC_INLINE bool all_within(const Window (&at)[N], int width, int height)
{
    bool within = true;
#pragma unroll
    for (int k = 0; k < N; k++)
        within &= at[k].is_within(width, height);
    return __all_sync(ALL_LANES, within);
}

/* Takes the quickest way that suits a warp's windows, and then one that suits any. */
LC_INLINE void make_column(Column column, const Planes &planes, const Patch &patch,
                           const Before &before, const lc_step_args &step)
{
    const lc_border &border = step.border;
    auto in_input = [&](const Line &x, const Line &y) { return x.with(step, y); };
    if (patch.width > 0) {
        column.make<ROWS>(
            [&](const Line &x, const Line &y) { return window_in_patch(step, patch, x, y); },
            [&](auto &at) {
                return GEOMETRY == LC_AFFINE || all_within(at, patch.width, patch.height);
            },
            [&](Window at, auto &out) { sample_patch(planes, patch, at, out); });
    } else if (DIRECT_ROWS > 1) {
        column.make<DIRECT_ROWS>(
            in_input, [&](auto &at) { return all_within(at, border.width, border.height); },
            [&](Window at, auto &out) { sample_directly<true>(before, border, at, out); });
    }
    column.make<1>(
        in_input, [](auto &) { return true; },
        [&](Window at, auto &out) {
            Window inner = {at.x - patch.left, at.y - patch.top, at.x_fraction, at.y_fraction};
            if (GEOMETRY != LC_AFFINE && inner.is_within(patch.width, patch.height))
                sample_patch(planes, patch, inner, out);
            else if (TAPS > 1 && at.is_within(border.width, border.height))
                sample_directly<true>(before, border, at, out);
            else
                sample_directly<false>(before, border, at, out);
        });
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_gather(const After after, const lc_target target, const lc_work_size work,
                  const Before before, const lc_step_args step,
                  const LC_GRID_CONSTANT lc_gather gather)
{
    __shared__ Planes planes;
    __shared__ Line lines[2][LONGEST_SIDE]; /* the tile's columns, and its rows */
    __shared__ Patch found;
    for_each_tile(work, [&](int tile_x, int tile_y) {
        int shift = step.band > 32 ? 6 : 5, left = tile_x << shift, top = tile_y * step.band;
        const Tile tile = {left, top, min(1 << shift, target.width - left),
                           min(step.band, target.height - top)};
        const double *matrix = gather.sampling.matrix;
        int thread = threadIdx.x, index = threadIdx.x % LONGEST_SIDE;
        if (thread < LONGEST_SIDE) {
            lines[0][index].find(step, matrix, 0, left + min(index, tile.width - 1));
        } else if (thread < 2 * LONGEST_SIDE) {
            lines[1][index].find(step, matrix, 1, top + min(index, tile.height - 1));
        } else if (thread < 2 * LONGEST_SIDE + 32) {
            bool needs_none = TAPS == 1 && lc_picks_along_rows(&gather.sampling);
            Patch patch = needs_none ? Patch{} : find_patch(before, step, matrix, tile);
            if (index == 0)
                found = patch;
        }
        __syncthreads();
        const Patch patch = found;
        fill_patch(planes, patch, before, step.border);
        __syncthreads();

        int across = thread & ((1 << shift) - 1);
        make_column({after, target, tile, lines[0][across], lines[1], left + across,
                     thread >> shift, THREADS >> shift},
                    planes, patch, before, step);
    });
}
