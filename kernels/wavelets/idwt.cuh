/* One level of an inverse wavelet transform.
 *
 * Traffic  The four subbands and the result once.
 * Access   A lane reads half of its PIXELS from each of two subbands, and writes them side by side.
 * Launch   Any grid; blocks of 32 x 1. */
#include "wavelets/lifting.cuh"

/* Presents the four subbands as the one interleaved image that they were split from. It has a
 * stage's interface (see stage/stage.cuh), so that slide_window can read it. */
struct Interleaved {
    typedef Before::Value Value;
    static constexpr int channels = Before::channels;
    const Before &subbands;
    const lc_source &low;
    int width, height;

    /* Even a single pixel loads from both subbands; `eval` picks by the parity of x. */
    template <int P, int Half = (P + 1) / 2>
    struct Raw {
        Load<Before::Type, channels, Half, 1, false, false> low;
        Before::Raw<Half> left, right;
    };

    template <int P>
    LC_METHOD void fetch(Raw<P> &raw, int x, int y) const
    {
        int row = lc_subband_index(y, height);
        if (HAS_LOW && y % 2 == 0)
            raw.low.fetch(low, x >> 1, row);
        else
            subbands.fetch(raw.left, x >> 1, row);
        subbands.fetch(raw.right, (x >> 1) + (width + 1) / 2, row);
    }

    template <int P>
    LC_METHOD void prefetch(int x, int y) const
    {
        int row = lc_subband_index(y, height);
        if (HAS_LOW && y % 2 == 0)
            decltype(Raw<P>::low)::prefetch(low, x >> 1, row);
        else
            subbands.prefetch<P / 2>(x >> 1, row);
        subbands.prefetch<P / 2>((x >> 1) + (width + 1) / 2, row);
    }

    template <int P, typename Result>
    LC_METHOD void eval(Raw<P> &raw, int x, int y, Result, Value *out) const
    {
        constexpr int half = (P + 1) / 2, C = channels;
        int row = lc_subband_index(y, height);
        Value left[half * C], right[half * C];
        if (HAS_LOW && y % 2 == 0) {
#pragma unroll
            for (int k = 0; k < half * C; k++)
                left[k] = raw.low.at(k / C, k % C);
        } else {
            subbands.eval(raw.left, x >> 1, row, nullptr, left);
        }
        subbands.eval(raw.right, (x >> 1) + (width + 1) / 2, row, nullptr, right);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            int at = k / C / 2 * C + k % C;
            from_bits(
                select_word(P == 1 ? x & 1 : k / C % 2, to_bits(left[at]), to_bits(right[at])),
                out[k]);
        }
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_idwt(const After after, const lc_target target, const lc_work_size work,
                const Before before, const lc_step_args step, const lc_lifting lifting)
{
    Interleaved input = {before, step.images[0], step.border.width, step.border.height};
    slide_window<
        Lifting<Before::Value, PIXELS, Before::channels, WAVELET, -1, HORIZONTAL, VERTICAL>, AHEAD,
        UNROLL, false>(input, step, {}, target.height, lifting, work,
                       [&](Place place, int y, bool wanted, const Before::Value *values) {
                           store_strip<PIXELS>(after, target, place, y, wanted, values);
                       });
}
