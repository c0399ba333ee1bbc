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
    Place at = column.with(step, row);
    int x = lc_first_tap(at.x, TAPS), y = lc_first_tap(at.y, TAPS);
    int2 least = {x - margin, y - margin}, greatest = {x + margin, y + margin};
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2) {
        least.x = min(least.x, __shfl_xor_sync(ALL_LANES, least.x, lanes));
        least.y = min(least.y, __shfl_xor_sync(ALL_LANES, least.y, lanes));
        greatest.x = max(greatest.x, __shfl_xor_sync(ALL_LANES, greatest.x, lanes));
        greatest.y = max(greatest.y, __shfl_xor_sync(ALL_LANES, greatest.y, lanes));
    }
    /* From the left of the tile to its right, whether just one of x and y falls. */
    int signs = (__shfl_xor_sync(ALL_LANES, x, 7) - x) ^ (__shfl_xor_sync(ALL_LANES, y, 7) - y);
    return patch_around(before, least, greatest, signs < 0);
}

/* Samples a pixel of an affine map. A patch is under 512 pixels each way, so within it the wrapped
 * terms are enough, and a coordinate costs one addition. */
template <int Geometry>
LC_INLINE void sample_affine(const Planes &planes, const Patch &patch,
                             const Terms<Geometry> &column, const Terms<Geometry> &row,
                             Value (&out)[C])
{
    if constexpr (Geometry == LC_AFFINE) {
        constexpr unsigned pixel = 1 << LC_FRACTION_BITS;
        constexpr unsigned to_first_tap = TAPS == 1 ? pixel / 2 : (1 - TAPS / 2) * pixel;
        unsigned x = column.wrapped[0] + to_first_tap - patch.left * pixel + row.wrapped[0];
        unsigned y = column.wrapped[1] + to_first_tap - patch.top * pixel + row.wrapped[1];
        sample_patch(planes, patch, x / pixel, y / pixel, x, y, out);
    }
}

LC_INLINE void sample_anywhere(const Planes &planes, const Patch &patch, const Before &before,
                               const lc_border &border, Place at, Value (&out)[C])
{
    int x = lc_first_tap(at.x, TAPS), y = lc_first_tap(at.y, TAPS);
    if (GEOMETRY != LC_AFFINE && patch.has_window(x, y))
        sample_patch(planes, patch, x - patch.left, y - patch.top, at.x.fraction, at.y.fraction,
                     out);
    else
        sample_directly(before, border, at, out);
}

/* Runs the last stage on one pixel for each lane, and stores the warp's 32 adjacent pixels. Rows
 * from `bottom` on are not stored. */
template <typename Stage>
LC_INLINE void store_pixel(const Stage &after, lc_target target, int x, int y, int bottom,
                           const Value (&sampled)[C])
{
    target.end = y < bottom ? target.end : 0;
    y = min(y, bottom - 1);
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
            Patch patch = find_patch(before, step, matrix, tile);
            if (index == 0)
                found = patch;
        }
        __syncthreads();
        const Patch patch = found;
        fill_patch(planes, patch, before, step.border);
        __syncthreads();

        int across = thread & ((1 << shift) - 1), down = thread >> shift, stride = THREADS >> shift;
        int x = left + across, bottom = top + tile.height;
        if (GEOMETRY == LC_AFFINE && patch.width > 0) {
            const Line column = lines[0][across];
#pragma unroll 1
            for (int first = 0; first < tile.height; first += ROWS * stride) {
                Value out[ROWS][C] = {};
#pragma unroll
                for (int k = 0; k < ROWS; k++)
                    sample_affine(planes, patch, column, lines[1][first + ROWS * down + k], out[k]);
#pragma unroll
                for (int k = 0; k < ROWS; k++)
                    store_pixel(after, target, x, top + first + ROWS * down + k, bottom, out[k]);
            }
        } else {
#pragma unroll 1
            for (int first = 0; first < tile.height; first += stride) {
                Value out[C] = {};
                sample_anywhere(planes, patch, before, step.border,
                                lines[0][across].with(step, lines[1][first + down]), out);
                store_pixel(after, target, x, top + first + down, bottom, out);
            }
        }
    });
}
