/* One level of a forward wavelet transform.
 *
 * Traffic  The input and the four subbands once: 8 bytes a sample for f32 or i32. The low subband
 *          goes to the next level's input, and the others straight to their place in the result.
 * Access   A lane reads PIXELS adjacent pixels of each row, and writes half as many to each
 *          of two subbands.
 * Launch   Any grid; blocks of 32 x 1. */
#include "wavelets/lifting.cuh"

typedef Before::Value Value;
constexpr int C = Before::channels, HALF = PIXELS / 2;

/* A subband starts wherever the one to its left ends, so only some image widths leave it aligned
 * for vector stores. */
LC_INLINE void store_subband(lc_target subband, Place place, int y, const Value (&values)[HALF * C])
{
    constexpr int pixel = 4 * C, unit = access_width(HALF * pixel);
    subband.begin = place.left / 2 * pixel;
    subband.end = min(subband.width, place.right / 2) * pixel;
    int offset = place.x / 2 * pixel;
    if (subband.address % unit == 0 && subband.end % unit == 0) {
        store_samples<After::Type, false, 32>(subband, offset, y, true, values);
        return;
    }
    Value *at = (Value *)(row_address(subband.address, subband.pitch, y) + offset);
#pragma unroll
    for (int k = 0; k < HALF * C; k++)
        if (offset >= subband.begin && offset + 4 * k < subband.end)
            at[k] = Sample<After::Type>::narrow(values[k]);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_dwt(const After, const lc_target target, const lc_work_size work, const Before before,
               const lc_step_args step, const lc_lifting lifting)
{
    const lc_target &subbands = step.extra_output;
    int width = step.border.width, height = step.border.height, lows = (width + 1) / 2;
    slide_window<Lifting<Value, PIXELS, C, WAVELET, 1, HORIZONTAL, VERTICAL>, AHEAD, UNROLL, false>(
        before, step, {}, height, lifting, work,
        [&](Place place, int y, bool wanted, const Value *values) {
            Value low[HALF * C], high[HALF * C];
#pragma unroll
            for (int k = 0; k < HALF * C; k++) {
                low[k] = values[k + k / C * C];
                high[k] = values[k + k / C * C + C];
            }
            lc_target left = {y % 2 ? subbands.address : target.address,
                              y % 2 ? subbands.pitch : target.pitch, wanted ? lows : 0};
            lc_target right = {subbands.address + lows * 4 * C, subbands.pitch,
                               wanted ? width - lows : 0};
            store_subband(left, place, lc_subband_index(y, height), low);
            store_subband(right, place, lc_subband_index(y, height), high);
        });
}
