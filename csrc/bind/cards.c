/* What the launch model needs to know of a card and a kernel. */
#include <limits.h>

#include "bind/function.h"
#include "cuda/compile.h"
#include "cuda/cuda.h"

/* The named card, or else the current one; nothing on the CPU. */
static lc_status card(lua_State *L, lc_call *call)
{
    lc_device *device;
    LC_TRY(call->arg[0].kind ? lc_engine_device(call->engine, call->arg[0].text, &device, call->err)
                             : lc_engine_current(call->engine, &device, call->err));
    const lc_card *facts = lc_cuda_card(device);
    if (!facts)
        return LC_OK;
    lua_newtable(L);
    lc_set_string(L, "name", facts->name);
    lc_set_string(L, "id", device->id);
    lc_set_integer(L, "driver_major", facts->driver_major);
    lc_set_integer(L, "memory_bytes", (int64_t)facts->memory_bytes);
#define SET(field, attribute) lc_set_integer(L, #field, facts->field);
    LC_CARD_FACTS(SET)
    return LC_OK;
}

const lc_lua_function lc_lua_card = {
    {.name = "card", .params = {{"device", LC_TEXT, .optional = true}}}, card};

/* Compiles a pass's source for an architecture, which needs no card. */
static lc_status resources(lua_State *L, lc_call *call)
{
    lc_compile_request request = {
        .source = call->arg[0].text, .arch = call->arg[2].whole, .driver_major = INT_MAX};
    lc_binary binary;
    LC_TRY(lc_compile(&request, &binary, call->err));
    lc_resources taken = lc_binary_resources(&binary, call->arg[1].text);
    call->engine->counters.compiles += !binary.was_cached;
    lc_bytes_clear(&binary.bytes);
    lua_createtable(L, 0, 3);
    lc_set_integer(L, "registers", taken.registers);
    lc_set_integer(L, "shared", taken.shared);
    lc_set_integer(L, "local_bytes", taken.local);
    return LC_OK;
}

const lc_lua_function lc_lua_resources = {{.name = "resources",
                                           .needs = LC_NEEDS_KERNELS,
                                           .params = {{"source", LC_TEXT},
                                                      {"kernel", LC_TEXT},
                                                      {"arch", LC_WHOLE, .min = 50, .max = 999}}},
                                          resources};
