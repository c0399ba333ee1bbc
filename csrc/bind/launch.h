/* Launches to and from Lua. */
#ifndef LC_BIND_LAUNCH_H
#define LC_BIND_LAUNCH_H

#include <limits.h>

#include "bind/function.h"
#include "engine/timer.h"

enum { LC_OPT_GRID, LC_OPT_BLOCK, LC_OPT_SHARED };

/* clang-format off */
#define LC_LAUNCH_OPTIONS \
    {"grid", LC_WHOLE | LC_LIST, "blocks, as a number or {x, y, z}; enough if left out", \
     .min = 1, .max = INT_MAX}, \
    {"block", LC_WHOLE | LC_LIST, "threads in a block, as a number or {x, y, z}", \
     .min = 1, .max = INT_MAX}, \
    {"shared", LC_WHOLE, "bytes of dynamic shared memory for each block", .max = INT_MAX}
/* clang-format on */

/* The legal launch in a call's LC_LAUNCH_OPTIONS. */
lc_status lc_read_launch(lc_call *call, lc_launch *out);

void lc_push_launch(lua_State *L, const lc_launch *launch);
void lc_push_timing(lua_State *L, const lc_timing *timing);

#endif
