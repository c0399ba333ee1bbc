/* As much of LuaFileSystem as busted and the specs use, since nobody packages it for Lua 5.5. */
#include <dirent.h>
#include <lauxlib.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

static void set_integer(lua_State *L, const char *name, lua_Integer value)
{
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

static const char *kind(mode_t mode)
{
    if (S_ISREG(mode))
        return "file";
    if (S_ISDIR(mode))
        return "directory";
    if (S_ISLNK(mode))
        return "link";
    return S_ISFIFO(mode) ? "named pipe" : "other";
}

/* (path [, field]) */
static int describe(lua_State *L, int (*look)(const char *, struct stat *))
{
    const char *path = luaL_checkstring(L, 1), *field = luaL_optstring(L, 2, NULL);
    struct stat info;
    if (look(path, &info) != 0)
        return luaL_fileresult(L, 0, path);
    lua_newtable(L);
    set_integer(L, "size", info.st_size);
    set_integer(L, "ino", (lua_Integer)info.st_ino);
    set_integer(L, "uid", info.st_uid);
    set_integer(L, "modification", info.st_mtime);
    lua_pushstring(L, kind(info.st_mode));
    lua_setfield(L, -2, "mode");
    char text[PATH_MAX];
    for (int i = 0; i < 9; i++)
        text[i] = info.st_mode & (0400 >> i) ? "rwx"[i % 3] : '-';
    lua_pushlstring(L, text, 9);
    lua_setfield(L, -2, "permissions");
    ssize_t length = readlink(path, text, sizeof text);
    if (length > 0) {
        lua_pushlstring(L, text, (size_t)length);
        lua_setfield(L, -2, "target");
    }
    if (field && lua_getfield(L, -1, field) == LUA_TNIL)
        return luaL_argerror(L, 2, "not in this subset of lfs");
    return 1;
}

static int attributes(lua_State *L)
{
    return describe(L, stat);
}

static int link_attributes(lua_State *L)
{
    return describe(L, lstat);
}

static int next_name(lua_State *L)
{
    lua_Integer index = lua_tointeger(L, lua_upvalueindex(2)) + 1;
    lua_pushinteger(L, index);
    lua_replace(L, lua_upvalueindex(2));
    lua_rawgeti(L, lua_upvalueindex(1), index);
    return 1;
}

static int list(lua_State *L)
{
    DIR *folder = opendir(luaL_checkstring(L, 1));
    luaL_argcheck(L, folder, 1, "cannot be opened");
    lua_newtable(L);
    lua_Integer count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, ++count);
    }
    closedir(folder);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_name, 2);
    return 1;
}

static int current(lua_State *L)
{
    char path[PATH_MAX];
    lua_pushstring(L, getcwd(path, sizeof path));
    return 1;
}

static int enter(lua_State *L)
{
    return luaL_fileresult(L, chdir(luaL_checkstring(L, 1)) == 0, NULL);
}

static int create(lua_State *L)
{
    return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0, NULL);
}

/* (old, new [, symbolic]) */
static int make_link(lua_State *L)
{
    const char *old = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
    return luaL_fileresult(L, (lua_toboolean(L, 3) ? symlink : link)(old, name) == 0, NULL);
}

static int touch(lua_State *L)
{
    time_t read = (time_t)luaL_optnumber(L, 2, (lua_Number)time(NULL));
    struct utimbuf times = {read, (time_t)luaL_optnumber(L, 3, (lua_Number)read)};
    return luaL_fileresult(L, utime(luaL_checkstring(L, 1), &times) == 0, NULL);
}

int luaopen_lfs(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"attributes", attributes},
        {"symlinkattributes", link_attributes},
        {"dir", list},
        {"currentdir", current},
        {"chdir", enter},
        {"mkdir", create},
        {"link", make_link},
        {"touch", touch},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
