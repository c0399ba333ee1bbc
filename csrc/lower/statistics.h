/* The transforms that sum up many pixels.
 *
 * The result of the first two is a buffer of totals, which the graph treats as one row of i32. They
 * may have a second input, a mask of one channel: only the pixels where it is not 0 then count. */
#ifndef LC_LOWER_STATISTICS_H
#define LC_LOWER_STATISTICS_H

#include "lower/lower.h"

/* An lc_raw_stats for each channel. It has no definition. */
extern const lc_transform lc_transform_stats;

/* For each channel, the 64-bit counters that its lc_counting asks for. */
extern const lc_transform lc_transform_histogram;

/* The look-up table of `equalize`, from a histogram. Its definition is an lc_equalizer. */
extern const lc_transform lc_transform_equalizer;

extern const lc_transform lc_transform_project; /* an lc_project */
extern const lc_transform lc_transform_clahe;   /* an lc_clahe */

#endif
