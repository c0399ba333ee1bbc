/* Lua values to checked arguments, as a signature says. Tables are read raw, so no script runs but
 * finalisers; the call's scope holds a reference to each image. */
#ifndef LC_BIND_ARGUMENTS_H
#define LC_BIND_ARGUMENTS_H

#include "bind/state.h"
#include "ops/call.h"

/* Fills the call's arg and opt from the first `given` values on the stack. It may leave more. */
lc_status lc_read_arguments(lua_State *L, lc_call *call, const lc_signature *signature, int given);

/* Reads `count` values from `first` on, each of which `param` accepts, as one LC_MANY. */
lc_status lc_read_rest(lua_State *L, lc_call *call, const lc_parameter *param, int first, int count,
                       lc_arg *out);

#endif
