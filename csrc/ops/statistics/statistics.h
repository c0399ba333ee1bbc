/* Figures that sum up a whole image: see totals.h. */
#ifndef LC_OPS_STATISTICS_STATISTICS_H
#define LC_OPS_STATISTICS_STATISTICS_H

#include "ops/statistics/totals.h"

typedef struct {
    double min, max, sum, mean, stddev;
    double mean_square;
    uint64_t count;
    int min_at[2], max_at[2]; /* the x and y of the first such pixel, or -1 */
} lc_statistics;

typedef struct {
    double max, mse, psnr;
} lc_comparison;

/* Fills one lc_statistics for each channel. */
lc_status lc_masked_statistics(lc_call *call, lc_measured pixels, lc_statistics *out);

static inline lc_status lc_channel_statistics(lc_call *call, lc_node *image, lc_statistics *out)
{
    return lc_masked_statistics(call, (lc_measured){image}, out);
}

/* Compares the call's first two arguments. */
lc_status lc_compare(lc_call *call, lc_comparison *out);

#endif
