#include "bind/state.h"

#include <string.h>

/* Below this many bytes of pixels, or this many times Lua's own heap, a collection costs more than
 * it is worth. */
#define PRESSURE_FLOOR ((size_t)128 << 20)
enum { HEAP_MULTIPLE = 4 };

static int close_state(lua_State *L)
{
    lc_engine_close(&lc_state_of(L)->engine);
    return 0;
}

lc_state *lc_push_state(lua_State *L)
{
    lc_state *state = lua_newuserdata(L, sizeof *state);
    *state = (lc_state){0};
    int index = lua_gettop(L);
    lua_newtable(L);
    lc_set_function(L, index, "__gc", close_state);
    lua_setmetatable(L, index);
    lc_error err;
    if (lc_engine_open(&state->engine, &err) != LC_OK)
        luaL_error(L, "lucida: %s", err.message);
    return state;
}

void lc_set_function(lua_State *L, int state_index, const char *name, lua_CFunction function)
{
    lua_pushvalue(L, state_index);
    lua_pushcclosure(L, function, 1);
    lua_setfield(L, -2, name);
}

void *lc_test_userdata(lua_State *L, int index, int meta)
{
    void *data = lua_type(L, index) == LUA_TUSERDATA ? lua_touserdata(L, index) : NULL;
    if (!data || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgeti(L, LUA_REGISTRYINDEX, meta);
    bool ours = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return ours ? data : NULL;
}

void *lc_push_userdata(lua_State *L, size_t size, int meta)
{
    void *data = memset(lua_newuserdata(L, size), 0, size);
    lua_rawgeti(L, LUA_REGISTRYINDEX, meta);
    lua_setmetatable(L, -2);
    return data;
}

/* A step is enough for a generational collector, and far cheaper on a large heap. */
static int collect_protected(lua_State *L)
{
    const lc_state *state = lua_touserdata(L, 1);
    size_t before = state->engine.counters.bytes_live;
    bool thoroughly = lua_toboolean(L, 2), stopped = lc_collector_stopped(L);
    if (!thoroughly)
        lc_collector_step(L);
    if (thoroughly || state->engine.counters.bytes_live > before / 2)
        lua_gc(L, LUA_GCCOLLECT, 0);
    if (stopped)
        lua_gc(L, LUA_GCSTOP, 0);
    return 0;
}

/* Finalisers may call us, which must not collect again, and may raise. */
static void collect(lua_State *L, lc_state *state, bool thoroughly)
{
    if (state->collecting || !lua_checkstack(L, 3))
        return;
    lua_pushcfunction(L, collect_protected);
    lua_pushlightuserdata(L, state);
    lua_pushboolean(L, thoroughly);
    state->collecting = true;
    int failed = lua_pcall(L, 2, 0, 0);
    state->collecting = false;
    state->low_water = state->engine.counters.bytes_live;
    if (failed)
        lua_error(L);
}

/* Lua takes garbage with finalisers for live data when it plans its next cycle, so a loop that
 * makes only images would wait longer each time. Charging it for their nodes keeps that bounded. */
static void charge_for_nodes(lua_State *L, lc_state *state)
{
    enum { CALLS = 64, KIB = 32 };
    if (++state->calls % CALLS == 0 && !lc_collector_stopped(L))
        lc_collector_charge(L, KIB);
}

void lc_press_collector(lua_State *L, lc_state *state)
{
    charge_for_nodes(L, state);
    size_t live = state->engine.counters.bytes_live;
    state->low_water = LC_MIN(state->low_water, live);
    if (live <= PRESSURE_FLOOR || live <= 2 * state->low_water)
        return;
    int heap_kib = lua_gc(L, LUA_GCCOUNT, 0); /* negative inside a finaliser */
    if (heap_kib >= 0 && live >> 10 > (size_t)heap_kib * HEAP_MULTIPLE && !lc_collector_stopped(L))
        collect(L, state, false);
}

void lc_reclaim(lua_State *L, lc_state *state)
{
    collect(L, state, true);
    lc_engine_trim(&state->engine);
}
