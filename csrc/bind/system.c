/* System services that lucida's Lua code needs, and Lua's own library lacks. */
#include <unistd.h>

#include "base/process.h"
#include "bind/function.h"

enum { PATH, BYTES };

static lc_status write_file(lua_State *L, lc_call *call)
{
    (void)L;
    return lc_file_write(call->arg[PATH].text, call->arg[BYTES].text, call->arg[BYTES].size,
                         call->err);
}

const lc_lua_function lc_lua_write_file = {
    {.name = "write_file",
     .needs = LC_NEEDS_FILES,
     .params = {[PATH] = {"path", LC_TEXT}, [BYTES] = {"bytes", LC_BYTES}}},
    write_file};

static lc_status make_folders(lua_State *L, lc_call *call)
{
    (void)L;
    return lc_make_folders(call->arg[0].text, call->err);
}

const lc_lua_function lc_lua_make_folders = {
    {.name = "make_folders", .needs = LC_NEEDS_FILES, .params = {{"path", LC_TEXT}}}, make_folders};

/* Whether standard error is a terminal. */
static lc_status is_terminal(lua_State *L, lc_call *call)
{
    (void)call;
    lua_pushboolean(L, isatty(STDERR_FILENO));
    return LC_OK;
}

const lc_lua_function lc_lua_is_terminal = {{.name = "is_terminal"}, is_terminal};

/* Wall-clock seconds, for measuring intervals. */
static lc_status now(lua_State *L, lc_call *call)
{
    (void)call;
    lua_pushnumber(L, lc_now());
    return LC_OK;
}

const lc_lua_function lc_lua_now = {{.name = "now"}, now};
