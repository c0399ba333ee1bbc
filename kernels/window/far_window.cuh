/* A window program whose taps are too far apart for a tile. A thread makes a few adjacent pixels,
 * and loads each tap for itself. The offsets are arguments, so moving one needs no new kernel.
 *
 * Traffic  The result once, and the input once for each offset; the caches serve those that are
 *          near each other.
 * Launch   Any grid; blocks whose x is a multiple of 32, with up to THREADS threads. */
#include "window/far_taps.cuh"

struct Offsets {
    int2 at[OFFSETS];
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_far_window(const After after, const lc_target target, const lc_work_size work,
                      const LC_GRID_CONSTANT Before before, const lc_step_args step,
                      const Numbers numbers, const Offsets offsets)
{
    const Inputs in = {before, step, numbers, nullptr, offsets.at};
    for_each_item(work, [&](int column, int y) {
        int x = column * LastLevel::pixels;
        LastLevel::run<false>(in, in.centre(x, y), [&](int, const auto &...values) {
            store_row<1>(after, target, x, y, true, values...);
        });
    });
}
