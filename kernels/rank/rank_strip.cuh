/* The least or the greatest of a window that fits in registers, or the median of nine, for u8 and
 * u16. rank/windows.cuh has the arithmetic.
 *
 * Traffic  The input and the result once; the L2 cache serves the overlap of strips and bands.
 * Work     Every comparison takes two samples. A radius of R costs about (R + 7) / 2 integer
 *          instructions a sample for a square, R more for a disk, and the median 9. An H100 does 11
 * in the time that it takes to read and write a u8 sample. Launch   Any grid; blocks of 32 x 1. */
#include "rank/strip.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_rank_strip(const After after, const lc_target target, const lc_work_size work,
                      const Before before, const lc_step_args step)
{
    WindowOver<Before, PIXELS, RANK, X_RADIUS, Y_RADIUS, FOOTPRINT> window = {};
    auto filter = [window](const TwoRows<Before> &rows, int, int, int done,
                           TwoRows<Before> &results) mutable {
        window.push(rows, done >= 2 * Y_RADIUS, results);
    };
    slide_down<Before, X_RADIUS, Y_RADIUS>(after, target, work, before, step, lc_shift_x(&step),
                                           lc_shift_y(&step), filter);
}
