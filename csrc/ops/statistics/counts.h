/* Histograms, and the levels that are found from them. The call owns every array. */
#ifndef LC_OPS_STATISTICS_COUNTS_H
#define LC_OPS_STATISTICS_COUNTS_H

#include "ops/statistics/totals.h"
#include "statistics/histogram.h"

#define LC_MAX_BINS 65536
#define LC_MAX_PERCENTILES 1024

/* The node that holds the counts of lc_count_values, for u8 or u16. NULL on failure. */
lc_node *lc_add_histogram(lc_call *call, lc_measured pixels);

/* Channel c's counters start at (*out)[c * counting->counters]. */
lc_status lc_count(lc_call *call, lc_measured pixels, const lc_counting *counting,
                   const uint64_t **out);

/* Likewise with a counter for each value. It refuses all types but u8 and u16. */
lc_status lc_count_values(lc_call *call, lc_measured pixels, const uint64_t **out);

/* Likewise with `bins` equal parts of a range, for any type. The last part includes its end. */
lc_status lc_count_bins(lc_call *call, lc_measured pixels, int bins, const double range[2],
                        const uint64_t **out);

/* The range for lc_count_bins where the user gives none. */
lc_status lc_usual_range(lc_call *call, lc_measured pixels, double range[2]);

/* The level that best splits a grey image in two, by Otsu's method; NaN if no pixel counts. */
lc_status lc_otsu_level(lc_call *call, lc_measured pixels, double *out);

/* Sets out[c * count + i] to channel c's percentile percents[i]; NaN if no sample counts. */
lc_status lc_percentiles(lc_call *call, lc_measured pixels, const double *percents, int count,
                         double *out);

#endif
