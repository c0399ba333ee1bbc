#ifndef LC_OPS_WARP_H
#define LC_OPS_WARP_H

#include "ops/sums.h"

/* An image of this size, sampled from the call's own as `gather` says, with its type and alpha
 * options. `border` is an LC_BORDER_OPTION, and `usual` what it is if left out. LC_BY_TABLES takes
 * two `tables`. */
lc_node *lc_gathered(lc_call *call, lc_gather gather, int width, int height, const lc_arg *border,
                     lc_border_mode usual, lc_node *const *tables);

#endif
