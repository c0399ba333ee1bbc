/* Blurs and resizes of u8 to u8 in exact integers: see kernels/fixed/separable.h.
 *
 * Rounding the result costs half a level. So for it to be within 1 of the definition, rounding the
 * weights and `middle` may cost the other half, on the worst of all images. Whether it does depends
 * only on the operation and its sizes, so every device makes the same choice. */
#ifndef LC_LOWER_FIXED_H
#define LC_LOWER_FIXED_H

#include "lower/filters.h"
#include "lower/geometry.h"

/* These return false if the node must be summed in floats. Otherwise *result is its task, or NULL
 * if out of memory. */

/* `weights` are the blur's 2 * radius + 1 along x and along y, which add up to 1. `amount` is that
 * of `sharpen`, or NULL for the blur itself. */
bool lc_lower_fixed_blur(const lc_lowering *lowering, const lc_blur *blur,
                         const double *const weights[2], const double *amount, lc_task **result);

bool lc_lower_fixed_resize(const lc_lowering *lowering, const lc_resize *resize, lc_task **result);

#endif
