/* Changes of type and channels that other operations need. Each takes NULL as a failure. */
#ifndef LC_OPS_CONVERT_H
#define LC_OPS_CONVERT_H

#include "ops/point.h"

/* The image's values in `type`, rounded to nearest. */
lc_node *lc_cast(lc_call *call, lc_node *image, lc_type type);

/* The image with its white scaled to that of `type`. */
lc_node *lc_convert(lc_call *call, lc_node *image, lc_type type);

/* Grey becomes RGB by repeating and RGB grey by BT.601; alpha is dropped, or added as white. */
lc_node *lc_with_channels(lc_call *call, lc_node *image, int channels);

/* The last channel as a share of white, limited to 0..1. */
lc_value lc_unit_alpha(lc_point *p, lc_node *image);

/* An image with alpha laid over a `background` number or pixel, without its alpha. */
lc_node *lc_flatten(lc_call *call, lc_node *image, const lc_arg *background, lc_type type);

/* (weights[0] * channel 0 + weights[1] * channel 1) + ..., each step rounded. */
lc_value lc_weighted_sum(lc_point *p, lc_node *image, const double *weights, int count);

extern const double lc_bt601[3];

#endif
