/* The reductions: transforms that sum up a whole image. Their nodes have no definition. The result
 * is a buffer of totals, which the graph treats as one row of i32. */
#ifndef LC_LOWER_STATISTICS_H
#define LC_LOWER_STATISTICS_H

#include "lower/lower.h"

/* An lc_raw_stats for each channel. */
extern const lc_transform lc_transform_stats;

/* For each channel, a 64-bit count of each value of the input's type. */
extern const lc_transform lc_transform_histogram;

/* The look-up table of `equalize`, from a histogram. Its definition is an lc_equalizer. */
extern const lc_transform lc_transform_equalizer;

#endif
