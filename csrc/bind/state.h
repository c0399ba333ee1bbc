/* What lucida keeps for each Lua state, and how it leans on that state's collector. */
#ifndef LC_BIND_STATE_H
#define LC_BIND_STATE_H

#include "bind/compat.h"
#include "engine/engine.h"

/* The first userdata that we make, and so the last to be finalised. It is upvalue 1 of every
 * function of ours. */
typedef struct {
    lc_engine engine;
    int image_meta, scope_meta, plan_meta; /* references in the registry */
    size_t low_water;                      /* the fewest live bytes since the last collection */
    lua_State *owners; /* holds only a table of what borrowed images keep alive; or NULL */
    int forbidden;     /* LC_NEEDS_ bits */
    unsigned calls;
    bool collecting;
} lc_state;

/* Where the registry has it. */
#define LC_STATE_KEY "lucida.state"

static inline lc_state *lc_state_of(lua_State *L)
{
    return lua_touserdata(L, lua_upvalueindex(1));
}

/* False for finalisers that run after ours, while the Lua state closes. */
static inline bool lc_state_is_open(const lc_state *state)
{
    return state->engine.cpu != NULL;
}

lc_state *lc_push_state(lua_State *L);

/* Sets table[name], the table being on top, to a function with the state at `state_index`. */
void lc_set_function(lua_State *L, int state_index, const char *name, lua_CFunction function);

/* The userdata at `index` if its metatable is the one that `meta` refers to, else NULL. */
void *lc_test_userdata(lua_State *L, int index, int meta);

/* Pushes a zeroed userdata with that metatable. */
void *lc_push_userdata(lua_State *L, size_t size, int meta);

/* Lua sees an image as a few bytes, so it would let garbage ones fill the card. This collects once
 * the pixels held have doubled. Called after each call. */
void lc_press_collector(lua_State *L, lc_state *state);

/* Frees all that can be freed, after running out of memory. */
void lc_reclaim(lua_State *L, lc_state *state);

#endif
