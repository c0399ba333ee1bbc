/* A kernel's launch, as in <<<grid, block, shared>>>. */
#ifndef LC_DEVICE_LAUNCH_H
#define LC_DEVICE_LAUNCH_H

#include "base/error.h"

/* A grid or block whose x is 0 is left to the back end, so all zero asks for its choice. */
typedef struct lc_launch {
    int grid[3], block[3];
    int shared;
} lc_launch;

static inline int lc_block_threads(const lc_launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

/* Refuses a launch that no CUDA card takes, naming the limit that it breaks. */
lc_status lc_launch_check(const lc_launch *launch, lc_error *err);

#endif
