/* What lua/lucida/batch/paths.lua needs in order to tell when two paths are one file. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind/function.h"

/* Returns the absolute path, with no links, "." or "..", of a file that exists; else nil. */
static lc_status real_path(lua_State *L, lc_call *call)
{
    char path[PATH_MAX];
    lua_pushstring(L, realpath(call->arg[0].text, path));
    return LC_OK;
}

const lc_lua_function lc_lua_real_path = {
    {.name = "real_path", .needs = LC_NEEDS_FILES, .params = {{"path", LC_TEXT}}}, real_path};

/* Says what is at a path, without following a link there. Returns "link" and the link's target; or
 * "file" or "other" and a string that is unique to that file; or nothing if there is nothing. */
static lc_status file_identity(lua_State *L, lc_call *call)
{
    struct stat info;
    char text[PATH_MAX] = "";
    if (lstat(call->arg[0].text, &info) != 0)
        return LC_OK;
    if (!S_ISLNK(info.st_mode))
        snprintf(text, sizeof text, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    else if (readlink(call->arg[0].text, text, sizeof text - 1) < 0)
        return LC_OK;
    lua_pushstring(L, S_ISLNK(info.st_mode) ? "link" : S_ISREG(info.st_mode) ? "file" : "other");
    lua_pushstring(L, text);
    return LC_OK;
}

const lc_lua_function lc_lua_file_identity = {
    {.name = "file_identity", .needs = LC_NEEDS_FILES, .params = {{"path", LC_TEXT}}},
    file_identity};
