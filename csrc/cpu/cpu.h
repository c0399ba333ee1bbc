/* The CPU back end. */
#ifndef LC_CPU_CPU_H
#define LC_CPU_CPU_H

#include "base/workers.h"
#include "graph/device.h"

/* NULL without memory. Its work is done, on `workers`, by the time each call returns. */
lc_device *lc_cpu_open(lc_counters *counters, lc_workers *workers);

#endif
