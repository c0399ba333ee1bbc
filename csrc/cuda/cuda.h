/* The CUDA back end. */
#ifndef LC_CUDA_CUDA_H
#define LC_CUDA_CUDA_H

#include "base/workers.h"
#include "cuda/card.h"
#include "graph/device.h"

/* Opens one of the cards that lc_driver_start counted, with a stream of its own. `workers` copy
 * pixels to and from pinned memory. */
lc_status lc_cuda_open(int index, lc_counters *counters, lc_workers *workers, lc_device **out,
                       lc_error *err);

/* Makes a GPU's later work wait for what another stream of its context has been given so far, or,
 * if `lead`, the other way round. The caller does not wait. */
lc_status lc_cuda_order(lc_device *device, void *stream, bool lead, lc_error *err);

/* Brings a GPU's `finished` towards `stamp` without waiting. Enough calls get it there, however
 * much work is given meanwhile. */
lc_status lc_cuda_poll(lc_device *device, uint64_t stamp, lc_error *err);

typedef struct {
    uintptr_t address;
    size_t pitch;
} lc_rows;

/* These queue work on a GPU's own memory. */
lc_status lc_cuda_copy_rows(lc_device *device, lc_rows to, lc_rows from, lc_shape shape,
                            lc_error *err);
lc_status lc_cuda_fill(lc_device *device, uintptr_t address, uint8_t byte, size_t size,
                       lc_error *err);

/* NULL if the device is not a GPU. */
const lc_card *lc_cuda_card(const lc_device *device);

#endif
