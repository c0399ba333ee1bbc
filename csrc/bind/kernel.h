/* What the functions for the user's own kernels share. */
#ifndef LC_BIND_KERNEL_H
#define LC_BIND_KERNEL_H

#include "bind/launch.h"
#include "cuda/user.h"

/* clang-format off */
#define LC_KERNEL_PARAMS {"device", LC_TEXT}, {"code", LC_BYTES}
/* clang-format on */

/* Reads LC_KERNEL_PARAMS and LC_LAUNCH_OPTIONS. */
lc_status lc_read_user_launch(lc_call *call, lc_user_launch *out);

#endif
