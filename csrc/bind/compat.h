/* The one place where Lua 5.1, 5.3, 5.4, 5.5 and LuaJIT differ. */
#ifndef LC_BIND_COMPAT_H
#define LC_BIND_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define luaL_checkversion(L) ((void)(L))
#endif

/* Lua 5.1 cannot tell. */
static inline bool lc_collector_stopped(lua_State *L)
{
#ifdef LUA_GCISRUNNING
    return lua_gc(L, LUA_GCISRUNNING, 0) == 0;
#else
    return (void)L, false;
#endif
}

/* As if Lua had allocated this much more. Lua 5.1 would restart a stopped collector, and has no
 * need: it leaves what it has just finalised out of the size that paces it. */
static inline void lc_collector_charge(lua_State *L, int kib)
{
#if LUA_VERSION_NUM >= 505
    lua_gc(L, LUA_GCSTEP, (size_t)kib << 10);
#elif LUA_VERSION_NUM > 501
    lua_gc(L, LUA_GCSTEP, kib);
#else
    (void)L, (void)kib;
#endif
}

static inline void lc_collector_step(lua_State *L)
{
#if LUA_VERSION_NUM >= 505
    lua_gc(L, LUA_GCSTEP, (size_t)0);
#else
    lua_gc(L, LUA_GCSTEP, 0);
#endif
}

#endif
