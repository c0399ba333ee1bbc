/* Measuring the objects of an image of labels. */
#ifndef LC_OPS_OBJECTS_REGIONS_H
#define LC_OPS_OBJECTS_REGIONS_H

#include "ops/objects/records.h"

/* The figures of one label. If it has no pixels, its box and sums are 0, and the rest NaN. */
typedef struct {
    int64_t area;
    lc_rect box;
    double centroid[2];
    double sum[LC_MAX_CHANNELS], mean[LC_MAX_CHANNELS], min[LC_MAX_CHANNELS], max[LC_MAX_CHANNELS];
} lc_region_figures;

/* Computes `labels` and measures them. `image` may have been left out. It refuses more labels than
 * the memory limit has room for, if the caller will need `bytes_each` for each. */
lc_status lc_measure_regions(lc_call *call, const lc_arg *labels, const lc_arg *image,
                             size_t bytes_each, lc_records *out);

lc_region_figures lc_figures_of(const lc_records *records, int label);

/* Adds the call's result: an image that gives each pixel of `labels` the area that its label has in
 * `counted`. Both have one channel of i32, from 0 to `count`. */
lc_status lc_give_areas(lc_call *call, lc_node *labels, int count, lc_node *counted);

#endif
