/* A Lua module that takes tensors through DLPack, as another library would. */
#include <lauxlib.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* As in dlpack.h. */
typedef struct managed {
    struct {
        void *data;
        struct {
            int32_t type, id;
        } device;
        int32_t ndim;
        struct {
            uint8_t code, bits;
            uint16_t lanes;
        } dtype;
        int64_t *shape, *strides;
        uint64_t byte_offset;
    } tensor;
    void *context;
    void (*deleter)(struct managed *self);
} managed;

static managed *argument(lua_State *L)
{
    return (managed *)(uintptr_t)luaL_checknumber(L, 1);
}

/* Returns its fields as text, and the address of its samples. */
static int describe(lua_State *L)
{
    const managed *m = argument(L);
    lua_pushfstring(L, "device %d:%d, dtype %d:%dx%d", m->tensor.device.type, m->tensor.device.id,
                    m->tensor.dtype.code, m->tensor.dtype.bits, m->tensor.dtype.lanes);
    for (int i = 0; i < m->tensor.ndim; i++)
        lua_pushfstring(L, ", %d by %d", (int)m->tensor.shape[i], (int)m->tensor.strides[i]);
    lua_concat(L, 1 + m->tensor.ndim);
    lua_pushlightuserdata(L, (char *)m->tensor.data + m->tensor.byte_offset);
    return 2;
}

static void *call_deleter(void *tensor)
{
    ((managed *)tensor)->deleter(tensor);
    return NULL;
}

static int delete_on_a_thread(lua_State *L)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, call_deleter, argument(L)) || pthread_join(thread, NULL))
        return luaL_error(L, "no thread");
    return 0;
}

static managed *kept;

static void finish(void)
{
    if (kept->tensor.device.type == 1)
        printf("%.3s, ", (const char *)kept->tensor.data);
    call_deleter(kept);
    puts("deleted");
}

/* The interpreter closes its state before it exits. */
static int delete_at_exit(lua_State *L)
{
    kept = argument(L);
    return atexit(finish) == 0 ? 0 : luaL_error(L, "no room");
}

int luaopen_borrower(lua_State *L)
{
    lua_pushcfunction(L, describe);
    lua_pushcfunction(L, delete_on_a_thread);
    lua_pushcfunction(L, delete_at_exit);
    return 3;
}
