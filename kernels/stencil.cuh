/* A filter whose window fits in registers.
 *
 * Traffic  The input and the result once. Strips overlap by a lane or so on each side and bands by
 *          twice the radius; the L2 cache serves most of that.
 * Work     A separable sum of radius R is 2 (2R + 1) multiply-adds a sample, and about 5 more
 *          instructions. An H100 issues 22 for each u8 sample that it can read and write, so up to
 *          5x5 the memory is the limit and beyond that the arithmetic.
 * Launch   Any grid; blocks of 32 x 1. */
#include "windows.cuh"

template <int Form, typename Value = Before::Value, int C = Before::channels>
LC_INLINE auto make_window()
{
    if constexpr (Form == LC_SEPARABLE)
        return Separable<Value, PIXELS, C, X_RADIUS, COMBINE>{};
    else if constexpr (Form == LC_DENSE)
        return Dense<Value, PIXELS, C, X_RADIUS, Y_RADIUS>{};
    else if constexpr (Form == LC_SOBEL || Form == LC_SOBEL_TO_BYTES)
        return Sobel<Value, PIXELS, C, FINITE, Form == LC_SOBEL_TO_BYTES>{};
    else
        return MedianOfNine < Value, PIXELS, C, sizeof(Before::Type) == 1 && PIXELS % 2 == 0 > {};
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_stencil(const After after, const lc_target target, const lc_cover cover,
                   const Before before, const lc_skeleton skeleton)
{
    typedef decltype(make_window<FORM>()) Window;
    slide<Window, AHEAD, UNROLL>(
        before, skeleton, cover,
        [&](Place place, int y, bool wanted, const Window::Result *values) {
            finish_strip<PIXELS>(after, target, place, y, wanted, values);
        });
}
