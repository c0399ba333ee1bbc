/* Statistics of a whole image. These compute it at once, without storing its pixels, and wait
 * for the device. */
#ifndef LC_OPS_STATISTICS_STATISTICS_H
#define LC_OPS_STATISTICS_STATISTICS_H

#include "ops/point.h"

typedef struct {
    double min, max, sum, mean, stddev;
    double mean_square;
} lc_statistics;

typedef struct {
    double max, mse, psnr;
} lc_comparison;

/* Fills one lc_statistics for each channel. */
lc_status lc_channel_statistics(lc_call *call, lc_node *image, lc_statistics *out);

/* A histogram: the count of value v in channel c is (*out)[c * levels + v], where `levels` is 256
 * or 65536. The call owns the array. */
lc_status lc_count_values(lc_call *call, lc_node *image, const uint64_t **out);

/* Compares the call's first two arguments. */
lc_status lc_compare(lc_call *call, lc_comparison *out);

/* The node that holds the counts of lc_count_values, for a u8 or u16 image. NULL on failure. */
lc_node *lc_add_histogram(lc_call *call, lc_node *image);

#endif
