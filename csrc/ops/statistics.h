/* Numbers about a whole image. These read it now, without keeping its pixels, and wait. */
#ifndef LC_OPS_STATISTICS_H
#define LC_OPS_STATISTICS_H

#include "ops/point.h"

typedef struct {
    double min, max, sum, mean, stddev;
    double mean_square;
} lc_statistics;

typedef struct {
    double max, mse, psnr;
} lc_comparison;

/* One for each channel. */
lc_status lc_measure(lc_call *call, lc_node *image, lc_statistics *out);

/* The count of value v in channel c is (*out)[c * (white + 1) + v]. The call owns them. */
lc_status lc_count_values(lc_call *call, lc_node *image, const uint64_t **out);

/* Of the call's first two arguments. */
lc_status lc_compare(lc_call *call, lc_comparison *out);

#endif
