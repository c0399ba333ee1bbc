#include "bind/deferral.h"

#include <string.h>

/* Does nothing if a device has been chosen already. */
static lc_status defer_card(lua_State *L, lc_call *call)
{
    if (!call->engine->current) {
        call->engine->current = call->engine->cpu;
        lc_state_of(L)->card_is_deferred = true;
    }
    return LC_OK;
}

const lc_lua_function lc_lua_defer_card = {{.name = "defer_card"}, defer_card};

static lc_status card_is_deferred(lua_State *L, lc_call *call)
{
    (void)call;
    lua_pushboolean(L, lc_state_of(L)->card_is_deferred);
    return LC_OK;
}

const lc_lua_function lc_lua_card_is_deferred = {{.name = "card_is_deferred"}, card_is_deferred};

void lc_end_deferral(lc_state *state)
{
    if (state->card_is_deferred)
        state->engine.current = NULL;
    state->card_is_deferred = false;
}

static bool takes_device(const lc_parameter *params)
{
    for (; params->name; params++)
        if (strcmp(params->name, "device") == 0)
            return true;
    return false;
}

/* Whether the last argument is a table of options with codec="gpu". */
static bool asks_for_gpu_codec(lua_State *L)
{
    int last = lua_gettop(L);
    while (last > 0 && lua_isnil(L, last))
        last--;
    if (last == 0 || !lua_istable(L, last))
        return false;
    lua_pushliteral(L, "codec");
    lua_rawget(L, last);
    bool asks = lua_type(L, -1) == LUA_TSTRING && strcmp(lua_tostring(L, -1), "gpu") == 0;
    lua_pop(L, 1);
    return asks;
}

bool lc_depends_on_device(lua_State *L, const lc_signature *signature)
{
    /* These take no device, but what they return is about one. */
    static const char *const revealing[] = {"device",  "pointer", "stack",
                                            "explain", "time",    "trial"};
    for (int i = 0; i < LC_COUNT(revealing); i++)
        if (strcmp(signature->name, revealing[i]) == 0)
            return true;
    return takes_device(signature->params) || takes_device(signature->options) ||
           asks_for_gpu_codec(L);
}

lc_status lc_place_image(const lc_state *state, lc_call *call, lc_image *image)
{
    if (!image->unplaced || state->card_is_deferred)
        return LC_OK;
    lc_node *old = image->node, *moved = lc_to_device(call, old, lc_current_device(call));
    if (!moved)
        return call->err->status;
    *image = (lc_image){.node = lc_retain(moved)};
    lc_release(old);
    return LC_OK;
}
