/* Functions that are written in Lua. Each has a signature in C like any other, in bind/library/,
 * and a body of the same name in lua/lucida/library/. */
#ifndef LC_BIND_BODY_H
#define LC_BIND_BODY_H

#include "bind/function.h"

/* An lc_lua_function's `run`, or a part of one. Calls the function's body with each of the checked
 * arguments (nil if it was left out) and then a table of the options, and leaves its results on the
 * stack. To the user, the lucida functions that the body calls are all this one call: their errors
 * and their nodes bear its name. A body refuses an argument with `error(message, 0)`. */
lc_status lc_run_body(lua_State *L, lc_call *call);

#endif
