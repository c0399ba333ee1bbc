#ifndef LC_OPS_CHANNELS_H
#define LC_OPS_CHANNELS_H

#include "ops/point.h"

/* One of an image's channels. */
lc_node *lc_channel(lc_call *call, lc_node *image, int c);

/* Gives the channels of `parts`, images or numbers, as one image of `type` and of the size of
 * `like`. */
lc_status lc_merge(lc_call *call, const lc_arg *parts, int count, const lc_node *like,
                   lc_type type);

#endif
