/* What the functions for the user's own kernels share. */
#ifndef LC_BIND_LAUNCHES_KERNEL_H
#define LC_BIND_LAUNCHES_KERNEL_H

#include "bind/launches/launch.h"
#include "cuda/user.h"

/* The parameters that name a compiled kernel. They come first in a signature's list. */
enum { LC_ARG_DEVICE, LC_ARG_CODE };

/* clang-format off */
#define LC_KERNEL_PARAMS \
    [LC_ARG_DEVICE] = {"device", LC_TEXT}, [LC_ARG_CODE] = {"code", LC_BYTES}
/* clang-format on */

/* Fills all but the `arguments`, for a call whose signature has LC_KERNEL_PARAMS and
 * LC_LAUNCH_OPTIONS. */
lc_status lc_read_user_launch(lc_call *call, lc_user_launch *out);

#endif
