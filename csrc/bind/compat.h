/* The one place where Lua 5.1, 5.3, 5.4, 5.5 and LuaJIT differ. */
#ifndef LC_BIND_COMPAT_H
#define LC_BIND_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#define luaL_checkversion(L) ((void)(L))
#endif

/* Pushes a number that may be NaN. LuaJIT encodes pointers in the bits of NaNs, so it must be given
 * only the standard one. */
static inline void lc_push_float(lua_State *L, double value)
{
    lua_pushnumber(L, isnan(value) ? NAN : value);
}

/* Likewise, a list of them. */
static inline void lc_push_floats(lua_State *L, const double *values, int count)
{
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lc_push_float(L, values[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

/* The stream of the Lua file at `index`, or NULL if that is closed. Raises for any other value. */
static inline FILE *lc_check_file(lua_State *L, int index)
{
#if LUA_VERSION_NUM == 501
    return *(FILE **)luaL_checkudata(L, index, LUA_FILEHANDLE);
#else
    const luaL_Stream *stream = luaL_checkudata(L, index, LUA_FILEHANDLE);
    return stream->closef ? stream->f : NULL;
#endif
}

/* Whether the program has stopped the collector. Lua 5.1 cannot tell, and gives false. */
static inline bool lc_collector_stopped(lua_State *L)
{
#ifdef LUA_GCISRUNNING
    return lua_gc(L, LUA_GCISRUNNING, 0) == 0;
#else
    return (void)L, false;
#endif
}

/* Advances the collector as if Lua had allocated `kib` KiB more. Lua 5.1 is left alone: there this
 * would restart a stopped collector, and it is not needed, because 5.1 leaves objects that it has
 * just finalised out of the heap size that paces it. */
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

/* One basic step of the collector, which in generational mode is a young collection. */
static inline void lc_collector_step(lua_State *L)
{
#if LUA_VERSION_NUM >= 505
    lua_gc(L, LUA_GCSTEP, (size_t)0);
#else
    lua_gc(L, LUA_GCSTEP, 0);
#endif
}

#endif
