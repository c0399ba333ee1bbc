/* The public functions' signatures as Lua tables, for the command line, the docs and the specs. */
#include "bind/function.h"

static void push_parameter(lua_State *L, const lc_parameter *param, bool is_option)
{
    /* The name of each bit of `accepts`, from the lowest. */
    static const char *const kinds[] = {"image",  "whole",   "number",    "list",     "rows",
                                        "choice", "boolean", "text",      "bytes",    "function",
                                        "table",  "many",    "rest",      "any_real", "positive",
                                        "any",    "colour",  "unbounded", "or_many"};
    lua_newtable(L);
    lc_set_string(L, "name", param->name);
    lc_set_string(L, "doc", param->doc);
    lc_set_boolean(L, "optional", is_option || param->optional);
    lc_set_number(L, "preset", param->preset);
    if (param->min < param->max) {
        lc_set_number(L, "min", param->min);
        lc_set_number(L, "max", param->max);
    }
    lua_newtable(L);
    for (int i = 0; i < LC_COUNT(kinds); i++)
        if (param->accepts & 1 << i)
            lc_set_boolean(L, kinds[i], true);
    lua_setfield(L, -2, "accepts");
    if (!param->choices)
        return;
    lua_newtable(L);
    for (int i = 0; param->choices[i]; i++) {
        lua_pushstring(L, param->choices[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "choices");
}

static void set_parameters(lua_State *L, const char *name, const lc_parameter *params,
                           bool are_options)
{
    lua_newtable(L);
    for (int i = 0; params[i].name; i++) {
        push_parameter(L, &params[i], are_options);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, name);
}

static lc_status signatures(lua_State *L, lc_call *call)
{
    (void)call;
    lua_newtable(L);
    const lc_signature *signature;
    for (const lc_entry *entry = lc_entries; (signature = lc_entry_signature(entry)); entry++) {
        if (!entry->group)
            continue;
        lua_newtable(L);
        lc_set_string(L, "name", signature->name);
        lc_set_string(L, "alias", signature->alias);
        lc_set_string(L, "metamethod", signature->metamethod);
        lc_set_string(L, "group", entry->group);
        lc_set_string(L, "doc", signature->doc);
        lc_set_string(L, "returns", signature->returns ? signature->returns : "lucida.Image");
        lc_set_boolean(L, "is_method", lc_is_method(signature));
        set_parameters(L, "params", signature->params, false);
        set_parameters(L, "options", signature->options, true);
        lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
    }
    return LC_OK;
}

const lc_lua_function lc_lua_signatures = {{.name = "signatures"}, signatures};
