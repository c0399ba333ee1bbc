/* Timing work on a device's own clock. */
#ifndef LC_ENGINE_TIMER_H
#define LC_ENGINE_TIMER_H

#include "device/launch.h"
#include "engine/engine.h"
#include "graph/node.h"

typedef struct {
    double ms;
    size_t bytes;         /* input and output, each once */
    double gbps, of_copy; /* bytes over time, and that as a fraction of a plain copy's rate */
} lc_timing;

/* Starts the work once. */
typedef lc_status lc_timed(void *context, lc_error *err);

/* The median time of `work`, which moves `bytes`, after a warm-up. Quick work is repeated inside
 * each sample, and slow work gets fewer samples. */
lc_status lc_time_work(lc_device *device, lc_timed *work, void *context, size_t bytes,
                       lc_timing *out, lc_error *err);

/* The same for a lazy node's plan. It keeps no pixels. */
lc_status lc_time_node(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_timing *out,
                       lc_error *err);

#endif
