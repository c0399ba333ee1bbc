/* A filter whose window fits in registers. filters/strip.cuh explains strips and bands.
 *
 * Traffic  The input and the result once. Strips overlap by a lane or so on each side and bands by
 *          twice the radius; the L2 cache serves most of that.
 * Work     A separable sum of radius R is 2 (2R + 1) multiply-adds a sample, and about 5 more
 *          instructions. An H100 can issue 22 in the time that it takes to read and write a u8
 *          sample, so up to 5x5 the memory is the limit and beyond that the arithmetic.
 * Launch   Any grid; blocks of 32 x 1. */
#include "filters/windows.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_stencil(const After after, const lc_target target, const lc_work_size work,
                   const Before before, const lc_step_args step, const lc_stencil stencil)
{
    typedef TapLayout<X_RADIUS, Y_RADIUS, MERGED, INSETS> Layout;
    typedef StencilWindow<Before, PIXELS, FORM, COMBINE, Layout, FINITE> Window;
    slide_window<Window, AHEAD, UNROLL, CROPPED, TWO_LOOPS>(
        before, step, shift_of<CROPPED>(step), target.height, stencil, work,
        [&](Place place, int y, bool wanted, const Window::Result *values) {
            store_strip<PIXELS>(after, target, place, y, wanted, values);
        },
        {0, 0, step.border.width, step.border.height});
}
