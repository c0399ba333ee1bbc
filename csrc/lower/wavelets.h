/* The wavelet transforms, and the definition that a node of each holds. */
#ifndef LC_LOWER_WAVELETS_H
#define LC_LOWER_WAVELETS_H

#include "lower/lower.h"
#include "wavelets/lifting.h"

/* After this many levels, no side is long enough to halve again. */
#define LC_MAX_LEVELS 24

/* The input has the type that the wavelet works in. Each level halves at least one side. */
typedef struct {
    lc_wavelet wavelet;
    int levels; /* at least 1 */
} lc_wavelet_levels;

extern const lc_transform lc_transform_dwt, lc_transform_idwt;

/* The shape of the low subband after so many levels. */
static inline lc_shape lc_low_subband(lc_shape shape, int levels)
{
    shape.width = LC_DIV_UP(shape.width, 1 << levels);
    shape.height = LC_DIV_UP(shape.height, 1 << levels);
    return shape;
}

#endif
