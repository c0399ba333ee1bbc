/* Reads a call's arguments from Lua's stack, and checks them against its signature. Tables are read
 * without metamethods, so the only Lua code that can run meanwhile is a finaliser. In case one
 * frees an image, the call's scope takes its own reference to each. */
#ifndef LC_BIND_ARGUMENTS_H
#define LC_BIND_ARGUMENTS_H

#include "bind/state.h"
#include "ops/call.h"

/* Fills call->arg and call->opt from the first `given` values on the stack. It may leave further
 * values on the stack, which must stay there until the call ends. */
lc_status lc_read_arguments(lua_State *L, lc_call *call, const lc_signature *signature, int given);

/* Reads `count` values from stack index `first` on, or the entries of a single list there, as one
 * LC_MANY. Each must be of a kind that `param` accepts. */
lc_status lc_read_rest(lua_State *L, lc_call *call, const lc_parameter *param, int first, int count,
                       lc_arg *out);

#endif
