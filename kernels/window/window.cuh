/* A window program: the shifts of `at`, and the arithmetic around them. A block makes a tile of the
 * result. It first loads the planes of level 0, with their halo, into shared memory. Each later
 * level taps the planes before it, and makes a little more than the next one needs:
 *
 *     Before -> | plane 0 | -> level 1 -> | planes 1, 2 | -> level 2 -> After -> store
 *
 * A thread makes a patch of a level at a time, unrolled, so a sample is read and converted once for
 * all the patch's pixels that tap it. Levels know nothing of borders. They make garbage outside the
 * image, which a tile at the edge then overwrites.
 *
 * Traffic  The input and the result once. The L2 cache serves most of the halo.
 * Work     A u8 Sobel takes about 27 instructions a pixel, of which 21 are its own arithmetic.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "window/planes.cuh"

/* Ends a level, once all threads have written their part of its planes. */
template <typename Level, typename... Planes>
LC_INLINE void finish_planes(const Inputs &in, Spot corner, List<Planes...>)
{
    int left = corner.x + Level::left, top = corner.y + Level::top;
    __syncthreads();
    if (left < 0 || left + Level::width > in.step.border.width || top < 0 ||
        top + Level::height > in.step.border.height) {
        (apply_border<Planes, LastLevel>(in, corner), ...);
        __syncthreads();
    }
}

/* A thread keeps to one column of runs, and issues the loads of several rows before it uses any. */
template <typename... Planes>
LC_INLINE void load_planes(const Inputs &in, Spot corner, List<Planes...>)
{
    constexpr int P = Level0::pixels, C = Before::channels, batch = Level0::rows;
    constexpr int columns = Level0::width / P, stride = THREADS / columns;
    int column = threadIdx.x % columns * P, x = corner.x + Level0::left + column;
    auto image_row = [&](int row) {
        int y = corner.y + Level0::top + min(row, Level0::height - 1);
        return max(min(y, in.step.border.height - 1), 0);
    };
    if (threadIdx.x >= stride * columns)
        return;
#pragma unroll 1
    for (int first = threadIdx.x / columns; first < Level0::height; first += batch * stride) {
        Before::Raw<P> raw[batch];
#pragma unroll
        for (int k = 0; k < batch; k++)
            in.before.fetch(raw[k], x, image_row(first + k * stride));
#pragma unroll
        for (int k = 0; k < batch; k++) {
            Spot spot = {column, first + k * stride};
            if (k > 0 && spot.y >= Level0::height)
                break;
            if constexpr (Before::verbatim) {
                unsigned packed[packed_words<P, Before>];
                evaluate_packed<P>(in.before, raw[k], x, 0, packed);
                (put_channel<Level0, Planes, C>(in, spot, packed), ...);
            } else {
                Before::Value value[P * C];
                in.before.eval(raw[k], x, image_row(spot.y), nullptr, value);
                (put_values<Level0, Planes, C>(in, spot, value + Planes::channel), ...);
            }
        }
    }
}

/* Calls body(spot) for each of this thread's patches of a level. */
template <typename Level, typename Body>
LC_INLINE void for_each_patch(Body body)
{
    constexpr unsigned columns = Level::width / Level::pixels;
    constexpr unsigned count = columns * (Level::height / Level::rows);
#pragma unroll 1
    for (unsigned k = threadIdx.x; k < count; k += THREADS) {
        body(Spot{(int)(k % columns) * Level::pixels, (int)(k / columns) * Level::rows});
        if (count <= THREADS)
            break;
    }
}

template <typename Level, typename... Planes>
LC_INLINE void make_planes(const Inputs &in, Spot corner, List<Planes...> planes)
{
    for_each_patch<Level>([&](Spot spot) {
        Level::run(in, spot, [&](int j, const auto &...values) {
            (put_values<Level, Planes>(in, {spot.x, spot.y + j}, values), ...);
        });
    });
    finish_planes<Level>(in, corner, planes);
}

template <typename... Levels>
LC_INLINE void make_levels(const Inputs &in, Spot corner, List<Levels...>)
{
    (make_planes<Levels>(in, corner, typename Levels::Planes{}), ...);
}

LC_INLINE void make_result(const Inputs &in, const After &after, const lc_target &target, Spot tile)
{
    constexpr int columns = LastLevel::width / LastLevel::pixels;
    constexpr bool whole_warps = columns * (LastLevel::height / LastLevel::rows) % 32 == 0;
    constexpr int lanes = !whole_warps ? 1 : columns < 32 ? columns : 32;
    for_each_patch<LastLevel>([&](Spot spot) {
        int x = tile.x + spot.x, top = tile.y + spot.y;
        if (lanes == 32 && top >= target.height)
            return;
        LastLevel::run(in, spot, [&](int j, const auto &...values) {
            int y = After::verbatim ? top + j : min(top + j, target.height - 1);
            store_row<lanes>(after, target, x, y, top + j < target.height, values...);
        });
    });
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_window(const After after, const lc_target target, const lc_work_size work,
                  const Before before, const lc_step_args step, const Numbers numbers,
                  const int table_words)
{
    __shared__ uint4 shared[SHARED_BYTES / 16];
    Inputs in = {before, step, numbers, (u8 *)shared};
    if constexpr (TABLE_WORDS > 0)
        for (int k = threadIdx.x; k < table_words; k += THREADS)
            ((unsigned *)shared)[k] = __ldg((const unsigned *)step.table + k);

    for_each_tile(work, [&](int column, int row) {
        Spot tile = {column * LastLevel::width, row * LastLevel::height};
        Spot corner = in.corner = in.centre(tile.x, tile.y);
        load_planes(in, corner, Level0::Planes{});
        finish_planes<Level0>(in, corner, Level0::Planes{});
        make_levels(in, corner, MiddleLevels{});
        make_result(in, after, target, tile);
    });
}
