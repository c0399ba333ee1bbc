/* The wavelets, as lifting steps. Step 0 changes the odd samples by their even neighbours, step 1
 * the even ones by their odd neighbours, and so on in turn; the inverse takes them back, last
 * first. 5/3 works on ints and the others on floats, so values travel as their bits. */
#ifndef LC_KERNELS_LIFTING_H
#define LC_KERNELS_LIFTING_H

#include "skeletons.h"

/* Also how far a result reaches. */
#define LC_LIFTING_STEPS(wavelet) ((wavelet) == LC_9_7 ? 4 : 2)

/* The new value of `self`, between `before` and `after`. `sign` is 1 forwards and -1 back. */
LC_INLINE unsigned lc_lift(int wavelet, int step, int sign, unsigned self, unsigned before,
                           unsigned after)
{
    if (wavelet == LC_5_3) { /* wraps, and so is reversible for any ints */
        unsigned change = step == 0 ? 0u - (unsigned)((int)(before + after) >> 1)
                                    : (unsigned)((int)(before + after + 2) >> 2);
        return self + (unsigned)sign * change;
    }
    float weight = wavelet == LC_HAAR ? (step == 0 ? -1 : 0.5f)
                   : step == 0        ? -1.586134342059924f
                   : step == 1        ? -0.052980118572961f
                   : step == 2        ? 0.882911075530934f
                                      : 0.443506852043971f;
    float beside = wavelet == LC_HAAR ? lc_float(step == 0 ? before : after)
                                      : lc_float(before) + lc_float(after);
    return lc_bits(fmaf((float)sign * weight, beside, lc_float(self)));
}

/* After the steps, 9/7 gives its low band a gain of 1 and its high band 2. */
LC_INLINE unsigned lc_lift_gain(int wavelet, int sign, int odd, unsigned self)
{
    float gain = (odd != 0) == (sign > 0) ? 1.230174104914001f : 0.812893066115961f;
    return wavelet == LC_9_7 ? lc_bits(gain * lc_float(self)) : self;
}

/* Where sample `i` of `size` interleaved ones lies once the even ones are put first. */
LC_INLINE int lc_band_index(int i, int size)
{
    return (i >> 1) + (i & 1 ? (size + 1) >> 1 : 0);
}

#endif
