/* What the reductions share: the skeletons that sum up a whole image. */
#ifndef LC_SKELETONS_STATISTICS_REDUCE_H
#define LC_SKELETONS_STATISTICS_REDUCE_H

#include "skeletons/parts.h"

/* Merging a block's totals has a cost, so the grid has only as many blocks as fit on the card at
 * once, and they stride over the image. `registers` is what a thread needs besides its loads. */
lc_status lc_configure_reduction(const lc_pass *pass, const lc_card *card, int threads,
                                 int registers, lc_config *config, lc_error *err);

/* On the CPU, each thread adds up in its scratch memory, which is laid out as the result is. */
lc_tiling lc_reduction_tiling(const lc_pass *pass);

/* Adds n samples of channel c to the thread's totals. */
typedef void lc_sample_taker(const lc_worker *worker, int c, const void *samples, int n);

void lc_take_samples(const lc_worker *worker, lc_rect tile, lc_sample_taker *take);

#endif
