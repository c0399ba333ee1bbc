/* Making Lua's garbage collector free pixels in time. To Lua an image is a userdata of a few bytes,
 * so by itself it would let unreachable images fill the card. */
#ifndef LC_BIND_COLLECTOR_H
#define LC_BIND_COLLECTOR_H

#include "bind/state.h"

/* Called after each call from Lua. Collects garbage if the bytes of live pixels are many, and have
 * doubled since the last collection. */
void lc_collect_if_needed(lua_State *L, lc_state *state);

/* Called after running out of memory. Collects all garbage, and empties the devices' pools. */
void lc_collect_everything(lua_State *L, lc_state *state);

#endif
