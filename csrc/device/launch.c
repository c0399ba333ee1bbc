#include "device/launch.h"

#include <limits.h>

enum { MAX_THREADS = 1024, MAX_SHARED = 227 << 10 };

static lc_status check_sides(const char *what, const int sides[3], const int limits[3],
                             lc_error *err)
{
    for (int i = 0; i < 3; i++)
        if (sides[i] > limits[i])
            return lc_fail(err, LC_ERR_ARGUMENT, "the %s's %c is %d, and the limit is %d", what,
                           "xyz"[i], sides[i], limits[i]);
    return LC_OK;
}

lc_status lc_launch_check(const lc_launch *launch, lc_error *err)
{
    const int *block = launch->block;
    LC_TRY(check_sides("grid", launch->grid, (const int[]){INT_MAX, 65535, 65535}, err));
    LC_TRY(check_sides("block", block, (const int[]){MAX_THREADS, MAX_THREADS, 64}, err));
    if (lc_block_threads(launch) > MAX_THREADS)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "a block of %dx%dx%d has %d threads, and the limit is %d", block[0],
                       block[1], block[2], lc_block_threads(launch), MAX_THREADS);
    if (launch->shared > MAX_SHARED)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "shared is %d bytes, and no card gives a block more than %d", launch->shared,
                       MAX_SHARED);
    return LC_OK;
}
