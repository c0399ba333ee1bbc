/* What lua/lucida/batch.lua drives. A batch is a table whose first entry owns the C side. */
#include "batch/batch.h"

#include "base/process.h"
#include "bind/function.h"

#define OWNER "lucida.Batch"
/* clang-format off */
#define BATCH {"batch", LC_TABLE}
/* clang-format on */

static int collect(lua_State *L)
{
    lc_batch **owner = luaL_checkudata(L, 1, OWNER);
    if (*owner && lc_state_is_open(lc_state_of(L)))
        lc_batch_close(*owner);
    *owner = NULL;
    return 0;
}

static lc_batch **push_owner(lua_State *L)
{
    lc_batch **owner = lua_newuserdata(L, sizeof(lc_batch *));
    *owner = NULL;
    luaL_newmetatable(L, OWNER);
    lc_set_function(L, lua_upvalueindex(1), "__gc", collect);
    lua_setmetatable(L, -2);
    return owner;
}

static lc_batch **owner_of(lua_State *L, const lc_call *call)
{
    lua_rawgeti(L, call->arg[0].index, 1);
    lc_batch **owner = luaL_checkudata(L, -1, OWNER);
    lua_pop(L, 1);
    if (!*owner)
        luaL_error(L, "the batch is closed");
    return owner;
}

/* Fills in an empty table. Unless a codec is named, it is the GPU's if that will start. */
static lc_status batch_open(lua_State *L, lc_call *call)
{
    const lc_arg *codec = &call->opt[1];
    int jobs = call->opt[2].kind ? call->opt[2].whole : LC_MIN(lc_core_count(), LC_MAX_THREADS);
    lc_device *device;
    lc_jpeg *jpeg = NULL;
    LC_TRY(lc_engine_current(call->engine, &device, call->err));
    if (!codec->kind)
        (void)lc_jpeg_open(device, &jpeg, call->err);
    else if (codec->whole == LC_CODEC_GPU)
        LC_TRY(lc_jpeg_open(device, &jpeg, call->err));
    lua_pushvalue(L, call->arg[0].index);
    lc_batch **owner = push_owner(L);
    lua_rawseti(L, -2, 1);
    LC_TRY(lc_batch_open(call->engine, device, jpeg, jobs, call->opt[0].whole, owner, call->err));
    lc_set_integer(L, "capacity", lc_batch_capacity(*owner));
    lc_set_string(L, "codec", lc_codec_names[jpeg != NULL]);
    lc_set_boolean(L, "hardware", jpeg && lc_jpeg_has_hardware(jpeg));
    return LC_OK;
}

const lc_lua_function lc_lua_batch_open = {
    {.name = "batch_open",
     .needs = LC_NEEDS_FILES,
     .params = {BATCH},
     .options = {LC_QUALITY_OPTION,
                 LC_CODEC_OPTION,
                 {"jobs", LC_WHOLE, .min = 1, .max = LC_MAX_THREADS}}},
    batch_open};

static lc_status batch_add(lua_State *L, lc_call *call)
{
    return lc_batch_add(*owner_of(L, call), call->arg[1].text, call->arg[2].text, call->err);
}

const lc_lua_function lc_lua_batch_add = {
    {.name = "batch_add",
     .needs = LC_NEEDS_FILES,
     .params = {BATCH, {"input", LC_TEXT}, {"output", LC_TEXT}}},
    batch_add};

/* Nothing; or "image" or "done", the file's number from 1, and the cause if it failed. */
static lc_status batch_wait(lua_State *L, lc_call *call)
{
    size_t number;
    lc_batch_news news = lc_batch_wait(*owner_of(L, call), &number, call->err);
    if (news == LC_SHORT_OF_MEMORY) /* we are called again, after a collection */
        return lc_fail_memory(call->err);
    if (news == LC_NO_NEWS)
        return LC_OK;
    lua_pushstring(L, news == LC_IMAGE_READY ? "image" : "done");
    lua_pushinteger(L, (lua_Integer)number + 1);
    if (news == LC_FILE_DONE && call->err->status != LC_OK)
        lua_pushstring(L, call->err->message);
    return LC_OK;
}

const lc_lua_function lc_lua_batch_wait = {
    {.name = "batch_wait", .needs = LC_NEEDS_FILES, .params = {BATCH}}, batch_wait};

static lc_status batch_image(lua_State *L, lc_call *call)
{
    call->name = "load";
    return lc_give(call, lc_batch_image(*owner_of(L, call), call));
}

const lc_lua_function lc_lua_batch_image = {
    {.name = "batch_image", .needs = LC_NEEDS_FILES, .params = {BATCH}}, batch_image};

static lc_status batch_save(lua_State *L, lc_call *call)
{
    call->name = "save";
    return lc_batch_save(*owner_of(L, call), call, call->arg[1].image);
}

const lc_lua_function lc_lua_batch_save = {
    {.name = "batch_save", .needs = LC_NEEDS_FILES, .params = {BATCH, {"result", LC_IMAGE}}},
    batch_save};

static lc_status batch_drop(lua_State *L, lc_call *call)
{
    lc_batch_drop(*owner_of(L, call));
    return LC_OK;
}

const lc_lua_function lc_lua_batch_drop = {
    {.name = "batch_drop", .needs = LC_NEEDS_FILES, .params = {BATCH}}, batch_drop};

/* Gives {seconds, files} for each activity. */
static lc_status batch_close(lua_State *L, lc_call *call)
{
    static const char *const names[LC_ACTIVITIES] = {"read",   "check",      "decode", "gpu_decode",
                                                     "encode", "gpu_encode", "write",  "wait"};
    lc_batch **owner = owner_of(L, call);
    lc_batch_times times = lc_batch_close(*owner);
    *owner = NULL;
    lua_newtable(L);
    for (int i = 0; i < LC_ACTIVITIES; i++) {
        lua_newtable(L);
        lc_set_number(L, "seconds", times.seconds[i]);
        lc_set_integer(L, "files", (int64_t)times.files[i]);
        lua_setfield(L, -2, names[i]);
    }
    return LC_OK;
}

const lc_lua_function lc_lua_batch_close = {
    {.name = "batch_close", .needs = LC_NEEDS_FILES, .params = {BATCH}}, batch_close};

/* Raises unless the path's extension is one that can be written. */
static lc_status check_format(lua_State *L, lc_call *call)
{
    (void)L;
    return lc_format_of_path(call->arg[0].text, &(const lc_format *){NULL}, call->err);
}

const lc_lua_function lc_lua_check_format = {
    {.name = "check_format", .params = {{"path", LC_TEXT}}}, check_format};

static lc_status is_sound_baseline(lua_State *L, lc_call *call)
{
    lua_pushboolean(L, lc_is_sound_baseline((const uint8_t *)call->arg[0].text, call->arg[0].size));
    return LC_OK;
}

const lc_lua_function lc_lua_is_sound_baseline = {
    {.name = "is_sound_baseline", .params = {{"bytes", LC_BYTES}}}, is_sound_baseline};
