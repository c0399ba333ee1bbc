/* A summed-area table: each pixel becomes the sum of all that are above and left of it, itself
 * included. This is an example of a skeleton, written to be short and not to be fast.
 *
 * Traffic  The input once, the workspace twice and the result once.
 * Access   In phase 0 a thread adds along a row, into the workspace, so a warp's accesses are a row
 *          apart. In phase 1 a thread adds down a column, and they are coalesced.
 * Launch   Any. */
#include "stage/cover.cuh"
#include "stage/stage.cuh"

LC_INLINE unsigned *row_of(const lc_target &image, int y)
{
    return (unsigned *)row_address(image.address, image.pitch, y);
}

extern "C" __global__ void __launch_bounds__(1024)
    lucida_integral(const After, const lc_target target, const lc_work_size work,
                    const Before before, const lc_step_args step)
{
    const lc_target &workspace = step.extra_output;
    for_each_item(work, [&](int line, int) {
        unsigned sum = 0;
        if constexpr (PHASE == 0) {
            for (int x = 0; x < target.width; x++) {
                float sample[1];
                evaluate<1>(before, x, line, nullptr, sample);
                row_of(workspace, line)[x] = sum += (unsigned)sample[0];
            }
        } else {
            for (int y = 0; y < target.height; y++)
                row_of(target, y)[line] = sum += row_of(workspace, y)[line];
        }
    });
}
