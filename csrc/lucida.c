/* The parts that only the static library has: the functions of lucida.h, and lucida's Lua files,
 * embedded. Each function is an lc_entry that no script can reach. It goes through the same
 * dispatcher as a script's calls, which checks its arguments and owns its nodes. */
#include "lucida.h"

#include <string.h>

#include "bind/function.h"
#include "ops/io/foreign.h"

_Static_assert(LUCIDA_U8 == (int)LC_U8 && LUCIDA_U16 == (int)LC_U16 && LUCIDA_I32 == (int)LC_I32 &&
                   LUCIDA_F32 == (int)LC_F32,
               "the types are numbered alike");

int luaopen_lucida_core(lua_State *L);

/* The build writes lua_files.h, with a line X(number, "module", "path") for each Lua file. */
#define X(number, name, path)                                                                      \
    __asm__(".pushsection .rodata\nlc_source_of_" #number ": .incbin \"" path "\"\n"               \
            ".byte 0\n.popsection");                                                               \
    extern const char lc_source_of_##number[] __attribute__((visibility("hidden")));
#include "lua_files.h"
#undef X

static const struct {
    const char *name, *chunk, *source;
} modules[] = {
#define X(number, name, path) {name, "@" path, lc_source_of_##number},
#include "lua_files.h"
#undef X
};

static int open_modules(lua_State *L)
{
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, luaopen_lucida_core);
    lua_setfield(L, -2, "lucida.core");
    for (int i = 0; i < LC_COUNT(modules); i++) {
        if (luaL_loadbuffer(L, modules[i].source, strlen(modules[i].source), modules[i].chunk))
            return lua_error(L);
        lua_setfield(L, -2, modules[i].name);
    }
    lua_getglobal(L, "require");
    lua_pushliteral(L, "lucida");
    lua_call(L, 1, 1);
    return 1;
}

int lucida_open(lua_State *L)
{
    lua_pushcfunction(L, open_modules);
    return lua_pcall(L, 0, 1, 0);
}

/* The C arguments of one call. They travel to the entry as its first Lua argument, a light
 * userdata. */
typedef struct {
    const lc_entry *entry;
    lucida_pixels pixels;
    void (*release)(void *user); /* set to NULL once a borrowed node has taken it over */
    void *user;
} request;

/* Calls the request's entry. Its Lua arguments are the request, and an image if the entry takes
 * one. */
static int enter(lua_State *L)
{
    const request *asked = lua_touserdata(L, 1);
    int count = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, LC_STATE_KEY);
    if (lua_isnil(L, -1))
        return luaL_error(L, "%s: call lucida_open first", lc_entry_signature(asked->entry)->name);
    lc_push_function(L, count + 1, asked->entry);
    lua_insert(L, 1);
    lua_pop(L, 1);
    lua_call(L, count, LUA_MULTRET);
    return lua_gettop(L);
}

/* Runs `function` under lua_pcall. `image` is the image's index on the stack, or 0 for a function
 * that takes none. */
static int perform(lua_State *L, const lc_lua_function *function, request *asked, int image)
{
    if (image)
        lua_pushvalue(L, image);
    lua_pushcfunction(L, enter);
    lua_pushlightuserdata(L, asked);
    if (image) {
        lua_pushvalue(L, -3);
        lua_remove(L, -4);
    }
    asked->entry = &(lc_entry){.function = function};
    int failed = lua_pcall(L, image ? 2 : 1, LUA_MULTRET, 0);
    asked->entry = NULL;
    return failed;
}

static lc_status read_memory(lua_State *L, lc_call *call, lc_foreign *out)
{
    const lucida_pixels *p = &((const request *)lua_touserdata(L, 1))->pixels;
    *out = (lc_foreign){{p->width, p->height, p->channels, (lc_type)p->type},
                        (uintptr_t)p->data,
                        p->pitch,
                        p->device,
                        p->stream};
    if (LC_MIN(p->width, p->height) < 1 || LC_MAX(p->width, p->height) > LC_MAX_SIDE)
        return lc_refuse(call, "the pixels are %dx%d, and a side must be from 1 to %d", p->width,
                         p->height, LC_MAX_SIDE);
    if (p->channels < 1 || p->channels > LC_MAX_CHANNELS)
        return lc_refuse(call, "channels must be from 1 to %d, got %d", LC_MAX_CHANNELS,
                         p->channels);
    if ((unsigned)p->type > LUCIDA_F32)
        return lc_refuse(call, "type must be a lucida_type, got %d", (int)p->type);
    return LC_OK;
}

/* clang-format off */
#define REQUEST {"request", LC_ANY}
/* clang-format on */

static lc_status push(lua_State *L, lc_call *call)
{
    lc_foreign memory;
    LC_TRY(read_memory(L, call, &memory));
    return lc_add_result(call, lc_copy_in(call, &memory));
}

int lucida_push(lua_State *L, const lucida_pixels *pixels)
{
    static const lc_lua_function function = {{.name = "lucida_push", .params = {REQUEST}}, push};
    return perform(L, &function, &(request){.pixels = *pixels}, 0);
}

static void tell_host(lc_borrowed *borrowed)
{
    borrowed->callback(borrowed->user);
}

static lc_status borrow(lua_State *L, lc_call *call)
{
    request *asked = lua_touserdata(L, 1);
    lc_foreign memory;
    LC_TRY(read_memory(L, call, &memory));
    lc_node *image = lc_borrow(call, &memory);
    if (image && asked->release) {
        image->borrowed->release = tell_host;
        image->borrowed->callback = asked->release;
        image->borrowed->user = asked->user;
        asked->release = NULL;
    }
    return lc_add_result(call, image);
}

int lucida_borrow(lua_State *L, const lucida_pixels *pixels, void (*release)(void *user),
                  void *user)
{
    static const lc_lua_function function = {{.name = "lucida_borrow", .params = {REQUEST}},
                                             borrow};
    request asked = {.pixels = *pixels, .release = release, .user = user};
    int failed = perform(L, &function, &asked, 0);
    if (asked.release)
        asked.release(user);
    return failed;
}

static lc_status describe(lua_State *L, lc_call *call)
{
    const lc_node *image = call->arg[1].image;
    lc_shape shape = image->shape;
    ((request *)lua_touserdata(L, 1))->pixels =
        (lucida_pixels){shape.width, shape.height, shape.channels, (lucida_type)shape.type,
                        .device = image->device->id};
    return LC_OK;
}

int lucida_describe(lua_State *L, int index, lucida_pixels *out)
{
    static const lc_lua_function function = {
        {.name = "lucida_describe", .params = {REQUEST, LC_SELF}}, describe};
    request asked = {0};
    int failed = perform(L, &function, &asked, index);
    *out = asked.pixels;
    return failed;
}

static lc_status write_pixels(lua_State *L, lc_call *call)
{
    lc_foreign memory;
    LC_TRY(read_memory(L, call, &memory));
    lc_shape has = call->arg[1].image->shape, fits = memory.shape;
    if (memcmp(&has, &fits, sizeof has) != 0)
        return lc_refuse(call, "the image is %dx%dx%d %s, and the memory is for %dx%dx%d %s",
                         has.width, has.height, has.channels, lc_type_names[has.type], fits.width,
                         fits.height, fits.channels, lc_type_names[fits.type]);
    return lc_copy_out(call, call->arg[1].image, &memory, SIZE_MAX);
}

int lucida_write(lua_State *L, int index, const lucida_pixels *into)
{
    static const lc_lua_function function = {{.name = "lucida_write", .params = {REQUEST, LC_SELF}},
                                             write_pixels};
    return perform(L, &function, &(request){.pixels = *into}, index);
}
