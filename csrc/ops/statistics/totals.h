/* What the calls that measure an image share. They compute it at once, without storing its pixels,
 * and wait for the device. */
#ifndef LC_OPS_STATISTICS_TOTALS_H
#define LC_OPS_STATISTICS_TOTALS_H

#include "ops/transform.h"

/* clang-format off */
#define LC_MASK_OPTION \
    {"mask", LC_IMAGE, "one channel, of any type; only the pixels where it is not 0 count"}
/* clang-format on */

/* The pixels to measure: all of an image, or those where a mask is not 0. */
typedef struct {
    lc_node *image, *mask; /* the mask may be NULL */
} lc_measured;

/* The node of a reduction (lower/statistics.h) whose totals take `size` bytes. It checks the mask.
 * NULL on failure. */
lc_node *lc_add_reduction(lc_call *call, lc_measured pixels, const lc_transform *transform,
                          const void *definition, size_t definition_size, size_t size);

/* Computes a reduction, and returns its totals in the call's scratch memory. NULL on failure.
 * `is_stored_once` is as for lc_download_words. */
void *lc_read_totals(lc_call *call, lc_node *totals, bool is_stored_once);

/* The sample that has a rank: see kernels/statistics/ranks.h. */
double lc_sample_of_rank(uint32_t rank, lc_type type);

#endif
