/* The wavelets, as lifting steps (which have nothing to do with the steps of a pass). Step 0
 * updates each odd sample from its even neighbours, step 1 each even sample from its odd
 * neighbours, and so on in turn. The inverse undoes them in reverse order. 5/3 works on ints and
 * the others on floats, so values are passed as their bits. */
#ifndef LC_KERNELS_WAVELETS_LIFTING_H
#define LC_KERNELS_WAVELETS_LIFTING_H

#include "math/portable.h"

typedef enum { LC_HAAR, LC_5_3, LC_9_7 } lc_wavelet;

/* The params of `dwt` and `idwt`, which do one level each. `dwt` stores the low subband in its
 * target and the other three in its extra output. `idwt` reads the low subband from images[0] of
 * its lc_step_args, if there is one, and otherwise from its input like the other three. */
typedef struct {
    int wavelet; /* an lc_wavelet */
} lc_lifting;

/* The number of lifting steps. Each looks one sample further, so this is also the radius. */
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

/* After the steps, 9/7 gives its low subband a gain of 1 and its high subband a gain of 2. */
LC_INLINE unsigned lc_lift_gain(int wavelet, int sign, int odd, unsigned self)
{
    float gain = (odd != 0) == (sign > 0) ? 1.230174104914001f : 0.812893066115961f;
    return wavelet == LC_9_7 ? lc_bits(gain * lc_float(self)) : self;
}

/* Where sample `i` of `size` interleaved ones lies once the even ones are put first. */
LC_INLINE int lc_subband_index(int i, int size)
{
    return (i >> 1) + (i & 1 ? (size + 1) >> 1 : 0);
}

#endif
