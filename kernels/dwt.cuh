/* One level of a forward wavelet transform.
 *
 * Traffic  The input and the four bands once: 8 bytes a sample for f32 or i32. The low band goes to
 *          the next level's input and the others straight to their place in the result.
 * Access   A lane reads PIXELS adjacent pixels of each row, and writes half as many to two bands.
 * Launch   Any grid; blocks of 32 x 1. */
#include "lifting.cuh"

typedef Before::Value Value;
constexpr int C = Before::channels, HALF = PIXELS / 2;

/* A band starts wherever the one to its left ends, so only some sizes allow vectors. */
LC_INLINE void store_band(lc_target band, Place place, int y, const Value (&values)[HALF * C])
{
    constexpr int pixel = 4 * C, unit = access_width(HALF * pixel);
    band.begin = place.left / 2 * pixel;
    band.end = min(band.width, place.right / 2) * pixel;
    int offset = place.x / 2 * pixel;
    if (band.address % unit == 0 && band.end % unit == 0) {
        store_samples<After::Type, false, 32>(band, offset, y, true, values);
        return;
    }
    Value *at = (Value *)(row_address(band.address, band.pitch, y) + offset);
#pragma unroll
    for (int k = 0; k < HALF * C; k++)
        if (offset >= band.begin && offset + 4 * k < band.end)
            at[k] = Sample<After::Type>::narrow(values[k]);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_dwt(const After, const lc_target target, const lc_cover cover, const Before before,
               const lc_skeleton skeleton, const lc_source side)
{
    int width = skeleton.border.width, height = skeleton.border.height, lows = (width + 1) / 2;
    slide<Lifting<Value, PIXELS, C, WAVELET, 1, WIDE, HIGH>, AHEAD, UNROLL>(
        before, skeleton, cover, [&](Place place, int y, bool wanted, const Value *values) {
            Value low[HALF * C], high[HALF * C];
#pragma unroll
            for (int k = 0; k < HALF * C; k++) {
                low[k] = values[k + k / C * C];
                high[k] = values[k + k / C * C + C];
            }
            lc_target left = {y % 2 ? side.address : target.address,
                              y % 2 ? side.pitch : target.pitch, wanted ? lows : 0};
            lc_target right = {side.address + lows * 4 * C, side.pitch, wanted ? width - lows : 0};
            store_band(left, place, lc_band_index(y, height), low);
            store_band(right, place, lc_band_index(y, height), high);
        });
}
