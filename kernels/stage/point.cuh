/* A fused chain of per-pixel operations and views.
 *
 * Traffic  Each source's bytes once and the result's once, however long the chain: everything
 *          between stays in registers. Grey of RGB u8 is 3 + 1 bytes a pixel, so 8192x8192 is
 *          268 MB, or 0.09 ms at 3 TB/s.
 * Access   A thread takes PIXELS adjacent pixels, through vectors of up to 16 bytes. Lane i + 1
 *          starts where lane i ends, so a warp uses every byte of each sector that it touches.
 *          Stores are always aligned; a view at an odd x is realigned in registers.
 *          LANES is as in store_samples.
 * Launch   Any. */
#include "stage/cover.cuh"

extern "C" __global__ void __launch_bounds__(1024, RESIDENT)
    lucida_point(const After after, const lc_target target, const lc_work_size work)
{
    /* Start each run at a multiple of PIXELS in the target, so that the stores are aligned. */
    int misalignment = After::clipped ? target.x0 % PIXELS : 0;
    for_each_item(work, [&](int column, int y) {
        evaluate_and_store<PIXELS, LANES>(after, target, column * PIXELS - misalignment, y, nullptr,
                                          warp_is_contiguous(work, column));
    });
}
