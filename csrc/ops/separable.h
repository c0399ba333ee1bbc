/* Filters that go down the columns and then along the rows. */
#ifndef LC_OPS_SEPARABLE_H
#define LC_OPS_SEPARABLE_H

#include "ops/skeleton.h"

#define LC_MAX_RADIUS 4096

/* clang-format off */
#define LC_RADIUS(most) \
    {"radius", LC_WHOLE, "pixels on each side of the centre", .max = (most)}
/* clang-format on */

/* Combines a square of side 2 * radius + 1, with the same `weights` each way. `skeleton` has the
 * border and `finite`. Sums are f32; the least and the greatest keep the input's type. */
lc_node *lc_separable(lc_call *call, lc_node *input, lc_skeleton skeleton, lc_combine combine,
                      const float *weights, int radius);

/* The ROWS skeleton, for `weights` that fill the radii of its filter. */
lc_node *lc_filter_rows(lc_call *call, lc_node *input, lc_skeleton skeleton, const float *weights);

#endif
