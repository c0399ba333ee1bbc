#include "bind/function.h"

#include <fenv.h>

#include "base/process.h"
#include "bind/arguments.h"
#include "bind/image.h"
#include "engine/compute.h"

/* A scope is cleared by the call that made it; this is for a call that Lua broke off. */
static int clear_scope(lua_State *L)
{
    const lc_state *state = lc_state_of(L);
    lc_scope *scope = lc_test_userdata(L, 1, state->scope_meta);
    if (scope && !lc_state_is_open(state))
        scope->nodes.count = 0;
    if (scope)
        lc_scope_clear(scope);
    return 0;
}

void lc_open_scopes(lua_State *L, int state_index)
{
    lc_state *state = lua_touserdata(L, state_index);
    lua_newtable(L);
    lc_set_function(L, state_index, "__gc", clear_scope);
    state->scope_meta = luaL_ref(L, LUA_REGISTRYINDEX);
}

static lc_status attempt(lua_State *L, const lc_entry *entry, lc_call *call)
{
    call->engine->calls++;
    call->result_count = 0;
    LC_TRY(entry->op ? entry->op->build(call) : entry->function->run(L, call));
    for (int i = 0; i < call->result_count; i++)
        LC_TRY(lc_lighten(call->engine, call->results[i], call->err));
    return LC_OK;
}

/* Leaves the results on the stack, and counts them. */
static lc_status perform(lua_State *L, const lc_entry *entry, lc_call *call, int *results)
{
    lc_state *state = lc_state_of(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int top = lua_gettop(L);
    call->held = call->scope->nodes.count;
    lc_status status = attempt(L, entry, call);
    if (status == LC_ERR_MEMORY) {
        lua_settop(L, top);
        lc_scope_unwind(call->scope, call->held);
        lc_reclaim(L, state);
        status = attempt(L, entry, call);
    }
    for (int i = 0; status == LC_OK && i < call->result_count; i++)
        lc_push_image(L, state, call->results[i]);
    *results = lua_gettop(L) - top;
    return status;
}

/* `level` is that of the script's function on the call stack, which errors point to. */
static int refuse(lua_State *L, int level, const char *name, const char *message)
{
    luaL_where(L, level);
    lua_pushfstring(L, "%s: %s", name, message);
    lua_concat(L, 2);
    return lua_error(L);
}

static int call_entry(lua_State *L, int level)
{
    lc_state *state = lc_state_of(L);
    const lc_entry *entry = lua_touserdata(L, lua_upvalueindex(2));
    const lc_signature *signature = lc_entry_signature(entry);
    if (!lc_state_is_open(state))
        return refuse(L, level, signature->name, "the Lua state is closing");
    if (signature->needs & state->forbidden)
        return refuse(L, level, signature->name,
                      lc_restriction(L, signature->needs & state->forbidden));
    if (signature->metamethod && !signature->params[1].name && lua_rawequal(L, 1, 2))
        lua_settop(L, 1); /* Lua passes a unary operator its operand twice */

    int given = lua_gettop(L), results = 0;
    lc_error err;
    lc_call call; /* lc_read_arguments fills the rest */
    call.engine = &state->engine;
    call.scope = lc_push_userdata(L, sizeof(lc_scope), state->scope_meta);
    call.err = &err;
    call.name = signature->name;
    lc_status status = lc_read_arguments(L, &call, signature, given);
    if (status == LC_OK)
        status = perform(L, entry, &call, &results);
    lc_scope_clear(call.scope);
    lua_pushnil(L);
    lua_setmetatable(L, given + 1); /* an empty scope needs no finaliser */
    if (status != LC_OK)
        return refuse(L, level, signature->name, err.message);
    lc_press_collector(L, state);
    return results;
}

static int call_entry_protected(lua_State *L)
{
    return call_entry(L, 2);
}

/* Arguments, weights and pixels are rounded on the caller's thread, so a host that flushes
 * denormals or rounds otherwise has its modes set aside for the call. */
static int dispatch(lua_State *L)
{
    if (lc_floats_are_usual())
        return call_entry(L, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_pushcclosure(L, call_entry_protected, 2);
    lua_insert(L, 1);
    fenv_t hosts;
    fegetenv(&hosts);
    fesetenv(FE_DFL_ENV);
    int failed = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    fesetenv(&hosts);
    return failed ? lua_error(L) : lua_gettop(L);
}

void lc_push_function(lua_State *L, int state_index, const lc_entry *entry)
{
    lua_pushvalue(L, state_index);
    lua_pushlightuserdata(L, (void *)entry);
    lua_pushcclosure(L, dispatch, 2);
}

void lc_set_integer(lua_State *L, const char *name, int64_t value)
{
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, name);
}

void lc_set_number(lua_State *L, const char *name, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void lc_set_string(lua_State *L, const char *name, const char *value)
{
    lua_pushstring(L, value);
    lua_setfield(L, -2, name);
}

void lc_set_boolean(lua_State *L, const char *name, bool value)
{
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}
