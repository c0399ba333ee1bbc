#include "bind/tensors/tensor.h"

#include <string.h>

#include "bind/describe.h"

const char *const lc_tensor_types[] = {"u8", "f16", "f32", NULL};
const char *const lc_tensor_layouts[] = {"nhwc", "nchw", NULL};

static const char *type_name(const lc_tensor *tensor)
{
    return lc_tensor_types[__builtin_ctz(tensor->type)];
}

static lc_held_tensor *test_tensor(lua_State *L, int index)
{
    int meta = lc_state_of(L)->tensor_meta;
    return meta ? lc_test_userdata(L, index, meta) : NULL;
}

/* The first argument; NULL if that is not a tensor, or has been freed. */
static const lc_held_tensor *live_tensor(lua_State *L)
{
    const lc_held_tensor *held = test_tensor(L, 1);
    return held && held->memory && lc_state_is_open(lc_state_of(L)) ? held : NULL;
}

lc_status lc_read_tensor(lua_State *L, lc_call *call, lc_held_tensor *out)
{
    const lc_held_tensor *held = test_tensor(L, call->arg[0].index);
    if (!held)
        return lc_refuse(call, "tensor must be a tensor, got %s",
                         lc_describe_value(L, lc_state_of(L), call->arg[0].index).text);
    if (!held->memory)
        return lc_refuse(call, "the tensor has been freed");
    if (!lc_list_add(&call->scope->nodes, held->memory))
        return lc_fail_memory(call->err);
    lc_retain(held->memory);
    *out = *held;
    return LC_OK;
}

lc_node *lc_add_buffer(lc_call *call, lc_device *device, size_t size)
{
    lc_node *node = lc_add_node(call, device, LC_STORED, (lc_shape){1, 1, 1, LC_U8}, NULL, 0, 0);
    return node && lc_pool_take(device, size, &node->block, call->err) == LC_OK ? node : NULL;
}

static void push_shape(lua_State *L, const lc_tensor *tensor)
{
    int64_t shape[4];
    lc_tensor_shape(tensor, shape);
    lua_createtable(L, LC_COUNT(shape), 0);
    for (int i = 0; i < LC_COUNT(shape); i++) {
        lua_pushinteger(L, (lua_Integer)shape[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

enum { SHAPE, TYPE, LAYOUT, DEVICE };
static const char *const field_names[] = {"shape", "type", "layout", "device"};

/* __index. Upvalue 2 maps each method's name to its function, and each field's to its number. */
static int tensor_index(lua_State *L)
{
    lua_settop(L, 2);
    lua_rawget(L, lua_upvalueindex(2));
    if (lua_type(L, -1) != LUA_TNUMBER)
        return 1;
    int field = (int)lua_tointeger(L, -1);
    const lc_held_tensor *held = live_tensor(L);
    if (!held)
        return luaL_error(L, "%s: the tensor has been freed", field_names[field]);
    switch (field) {
    case SHAPE: push_shape(L, &held->tensor); break;
    case TYPE: lua_pushstring(L, type_name(&held->tensor)); break;
    case LAYOUT: lua_pushstring(L, lc_tensor_layouts[held->tensor.is_planar]); break;
    default: lua_pushstring(L, held->memory->device->id);
    }
    return 1;
}

static int tensor_release(lua_State *L)
{
    lc_held_tensor *held = test_tensor(L, 1);
    if (!held)
        return luaL_error(L, "free: tensor must be a tensor, got %s", luaL_typename(L, 1));
    if (lc_state_is_open(lc_state_of(L)))
        lc_release(held->memory);
    held->memory = NULL;
    return 0;
}

static int tensor_tostring(lua_State *L)
{
    const lc_held_tensor *held = live_tensor(L);
    if (!held) {
        lua_pushliteral(L, "tensor (freed)");
        return 1;
    }
    int64_t shape[4];
    lc_tensor_shape(&held->tensor, shape);
    lua_pushfstring(L, "tensor %dx%dx%dx%d %s on %s", (int)shape[0], (int)shape[1], (int)shape[2],
                    (int)shape[3], type_name(&held->tensor), held->memory->device->id);
    return 1;
}

static int refuse_assignment(lua_State *L)
{
    return luaL_error(L, "a tensor cannot be changed");
}

/* Done on first use, so that loading the module does not pay for it. */
static void make_metatable(lua_State *L)
{
    static const lc_entry methods[] = {{.function = &lc_tensor_bytes},
                                       {.function = &lc_tensor_save},
                                       {.function = &lc_tensor_pointer},
                                       {.function = &lc_tensor_dlpack}};
    const int state_index = lua_upvalueindex(1);
    lua_newtable(L);
    lua_pushvalue(L, state_index);
    lua_newtable(L);
    for (int i = 0; i < LC_COUNT(field_names); i++)
        lc_set_integer(L, field_names[i], i);
    for (int i = 0; i < LC_COUNT(methods); i++) {
        lc_push_function(L, state_index, &methods[i]);
        lua_setfield(L, -2, methods[i].function->signature.name);
    }
    lc_set_function(L, state_index, "free", tensor_release);
    lua_pushcclosure(L, tensor_index, 2);
    lua_setfield(L, -2, "__index");
    lc_set_function(L, state_index, "__gc", tensor_release);
    lc_set_function(L, state_index, "__close", tensor_release);
    lc_set_function(L, state_index, "__tostring", tensor_tostring);
    lc_set_function(L, state_index, "__newindex", refuse_assignment);
    lc_set_string(L, "__name", "lucida.Tensor");
    lc_set_string(L, "__metatable", "lucida.Tensor");
    int meta = luaL_ref(L, LUA_REGISTRYINDEX);
    /* Those allocations may have run a finaliser that came here first. */
    lc_state *state = lc_state_of(L);
    state->tensor_meta = state->tensor_meta ? state->tensor_meta : meta;
}

void lc_push_tensor(lua_State *L, lc_held_tensor held)
{
    if (!lc_state_of(L)->tensor_meta)
        make_metatable(L);
    *(lc_held_tensor *)lc_push_userdata(L, sizeof held, lc_state_of(L)->tensor_meta) = held;
    lc_retain(held.memory);
}
