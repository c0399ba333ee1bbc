/* What `map` shares with `split_channels` and `merge_channels`. */
#ifndef LC_OPS_PIXELS_CHANNELS_H
#define LC_OPS_PIXELS_CHANNELS_H

#include "ops/point.h"

/* Channel c of an image, as a one-channel image. */
lc_node *lc_extract_channel(lc_call *call, lc_node *image, int c);

/* Adds a result that has the channels of all the `parts`, in order. A part is an image, or a number
 * for a constant channel. The result has `type`, and the size and device of `like`. */
lc_status lc_merge_channels(lc_call *call, const lc_arg *parts, int count, const lc_node *like,
                            lc_type type);

#endif
