/* The look-up table of `equalize`, from a histogram. */
#ifndef LC_KERNELS_STATISTICS_EQUALIZER_H
#define LC_KERNELS_STATISTICS_EQUALIZER_H

#include "math/portable.h"

/* The params of `equalizer`. */
typedef struct {
    unsigned long long pixels; /* that the histogram has counted */
} lc_equalizer;

/* The entry for the value v, of `levels`. It is `so_far`, the count of all values up to v, scaled
 * so that the least value present becomes 0; `darkest` is the count of that value. A channel with
 * only one value stays as it is, and values below the least get 0. */
LC_INLINE double lc_equalized(int v, int levels, unsigned long long so_far,
                              unsigned long long darkest, unsigned long long pixels)
{
    if (so_far == 0)
        return 0;
    return darkest == pixels
               ? v
               : (double)(so_far - darkest) * (levels - 1) / (double)(pixels - darkest);
}

#endif
