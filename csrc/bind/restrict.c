/* Taking powers from a Lua state. The dispatcher refuses each function that needs one of them. */
#include "bind/function.h"

extern const lc_lua_function lc_lua_restrict;

/* Option i of `restrict` stands for bit i of a signature's needs. */
const char *lc_restriction(lua_State *L, int needs)
{
    return lua_pushfstring(L, "this Lua state is restricted, with %s = false",
                           lc_lua_restrict.signature.options[__builtin_ctz(needs)].name);
}

static lc_status restrict_state(lua_State *L, lc_call *call)
{
    lc_state *state = lc_state_of(L);
    int forbidden = state->forbidden;
    for (int i = 0; call->opt[i].name; i++) {
        const lc_arg *allowed = &call->opt[i];
        if (allowed->kind && !allowed->whole)
            forbidden |= 1 << i;
        else if (allowed->kind && forbidden & 1 << i)
            return lc_refuse(call, "%s is false already, and that cannot be undone", allowed->name);
    }
    state->forbidden = forbidden;
    return LC_OK;
}

const lc_lua_function lc_lua_restrict = {
    {.name = "restrict",
     .doc = "Takes powers from this Lua state for good, before it runs other people's scripts.",
     .returns = "",
     .options = {{"files", LC_BOOLEAN, "false forbids reading, writing and listing files"},
                 {"pointers", LC_BOOLEAN, "false forbids `from_pointer`, `write_to` and `pointer`"},
                 {"settings", LC_BOOLEAN, "false forbids `configure`, so that its limits stay"},
                 {"kernels", LC_BOOLEAN,
                  "false forbids a script's own CUDA, as forbidding files or pointers does too"}}},
    restrict_state};
