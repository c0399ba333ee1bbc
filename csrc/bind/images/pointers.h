/* What tensors share with the images' functions for raw memory. */
#ifndef LC_BIND_IMAGES_POINTERS_H
#define LC_BIND_IMAGES_POINTERS_H

#include "bind/function.h"

/* Reads a `stream` option. *out is NULL only if that was left out. */
lc_status lc_read_stream(lua_State *L, lc_call *call, const lc_arg *option, void **out);

#endif
