/* One level of an inverse wavelet transform.
 *
 * Traffic  The four bands and the result once.
 * Access   A lane reads half of its PIXELS from each of two bands, and writes them side by side.
 * Launch   Any grid; blocks of 32 x 1. */
#include "lifting.cuh"

/* The bands as the one image that they were split from; a stage, as far as `slide` can tell. */
struct Interleaved {
    typedef Before::Value Value;
    static constexpr int channels = Before::channels;
    const Before &bands;
    const lc_source &low;
    int width, height;

    /* A single pixel is read with its partner. */
    template <int P, int Half = (P + 1) / 2>
    struct Raw {
        Span<Before::Type, channels, Half, 1, false, false> low;
        Before::Raw<Half> left, right;
    };

    template <int P>
    LC_METHOD void fetch(Raw<P> &raw, int x, int y) const
    {
        int row = lc_band_index(y, height);
        if (HAS_LOW && y % 2 == 0)
            raw.low.fetch(low, x >> 1, row);
        else
            bands.fetch(raw.left, x >> 1, row);
        bands.fetch(raw.right, (x >> 1) + (width + 1) / 2, row);
    }

    template <int P>
    LC_METHOD void hint(int x, int y) const
    {
        int row = lc_band_index(y, height);
        if (HAS_LOW && y % 2 == 0)
            decltype(Raw<P>::low)::hint(low, x >> 1, row);
        else
            bands.hint<P / 2>(x >> 1, row);
        bands.hint<P / 2>((x >> 1) + (width + 1) / 2, row);
    }

    template <int P, typename Core>
    LC_METHOD void eval(Raw<P> &raw, int x, int y, Core, Value *out) const
    {
        constexpr int half = (P + 1) / 2, C = channels;
        int row = lc_band_index(y, height);
        Value left[half * C], right[half * C];
        if (HAS_LOW && y % 2 == 0) {
#pragma unroll
            for (int k = 0; k < half * C; k++)
                left[k] = raw.low.at(k / C, k % C);
        } else {
            bands.eval(raw.left, x >> 1, row, nullptr, left);
        }
        bands.eval(raw.right, (x >> 1) + (width + 1) / 2, row, nullptr, right);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            int at = k / C / 2 * C + k % C;
            from_bits(either(P == 1 ? x & 1 : k / C % 2, to_bits(left[at]), to_bits(right[at])),
                      out[k]);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_idwt(const After after, const lc_target target, const lc_cover cover,
                const Before before, const lc_skeleton skeleton, const lc_source low)
{
    Interleaved input = {before, low, skeleton.border.width, skeleton.border.height};
    slide<Lifting<Before::Value, PIXELS, Before::channels, WAVELET, -1, WIDE, HIGH>, AHEAD, UNROLL>(
        input, skeleton, cover, [&](Place place, int y, bool wanted, const Before::Value *values) {
            finish_strip<PIXELS>(after, target, place, y, wanted, values);
        });
}
