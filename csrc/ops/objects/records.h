/* Making the records of kernels/objects/totals.h, and bringing them to the host. */
#ifndef LC_OPS_OBJECTS_RECORDS_H
#define LC_OPS_OBJECTS_RECORDS_H

#include "objects/totals.h"
#include "ops/call.h"

/* The records of labels 1 to params.labels. They last as long as the call. Those from a card keep
 * only the low bytes of each total: as many as the image's size and type can fill. */
typedef struct {
    lc_totals_params params;
    lc_pixels rows;
    uint8_t sum_bytes[LC_MOST_SUMS], maximum_bytes[LC_MOST_MAXIMA];
    unsigned high_bits[LC_MOST_MAXIMA]; /* what each maximum has lost, if its label has pixels */
} lc_records;

/* Fills `records`, whose params are set. `image` may be NULL. */
lc_status lc_make_records(lc_call *call, lc_node *labels, lc_node *image, lc_records *records);

/* The maxima of a label that has no pixels mean nothing. */
void lc_read_record(const lc_records *records, int label, int64_t *sums, unsigned *maxima);

#endif
