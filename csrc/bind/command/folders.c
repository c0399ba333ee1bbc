/* What the `lucida` command needs to find its inputs. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "bind/function.h"

static lc_status cannot_list(lc_call *call, int cause)
{
    return lc_fail(call->err, cause == ENOMEM ? LC_ERR_MEMORY : LC_ERR_FILE,
                   "cannot list '%.1500s': %s", call->arg[0].text, strerror(cause));
}

/* Writes each name in the folder, with its terminating zero byte. Returns 0 or an errno value. */
static int write_names(DIR *folder, FILE *names)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return errno;
        if (!fwrite(entry->d_name, strlen(entry->d_name) + 1, 1, names))
            return ENOMEM;
    }
}

/* Returns the names in a folder, unsorted. They are gathered in the scope's bytes first, so that
 * the folder is closed before any Lua call that could raise an error. */
static lc_status list_folder(lua_State *L, lc_call *call)
{
    DIR *folder = opendir(call->arg[0].text);
    if (!folder)
        return cannot_list(call, errno);
    char *names = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&names, &size);
    int cause = stream ? write_names(folder, stream) : ENOMEM;
    if (stream && (fclose(stream) || !names))
        cause = ENOMEM;
    closedir(folder);
    lc_bytes_clear(&call->scope->bytes);
    call->scope->bytes = (lc_bytes){(uint8_t *)names, size};
    if (cause)
        return cannot_list(call, cause);
    lua_newtable(L);
    int count = 0;
    for (size_t at = 0; at < size; at += strlen(names + at) + 1) {
        lua_pushstring(L, names + at);
        lua_rawseti(L, -2, ++count);
    }
    return LC_OK;
}

const lc_lua_function lc_lua_list_folder = {
    {.name = "list_folder", .needs = LC_NEEDS_FILES, .params = {{"path", LC_TEXT}}}, list_folder};

/* What a path leads to, through any links: "file", "folder" or "other", or nothing. */
static lc_status path_kind(lua_State *L, lc_call *call)
{
    struct stat info;
    if (stat(call->arg[0].text, &info))
        return LC_OK;
    lua_pushstring(L, S_ISREG(info.st_mode) ? "file" : S_ISDIR(info.st_mode) ? "folder" : "other");
    return LC_OK;
}

const lc_lua_function lc_lua_path_kind = {
    {.name = "path_kind", .needs = LC_NEEDS_FILES, .params = {{"path", LC_TEXT}}}, path_kind};
