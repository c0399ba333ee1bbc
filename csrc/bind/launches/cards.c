/* What the launch model needs to know of a card and a kernel. */
#include <limits.h>

#include "bind/function.h"
#include "cuda/compile.h"
#include "cuda/cuda.h"

static void push_card(lua_State *L, const lc_card *card)
{
    lua_createtable(L, 0, 20);
    lc_set_string(L, "name", card->name);
    lc_set_integer(L, "memory_bytes", (int64_t)card->memory_bytes);
#define SET(field, attribute) lc_set_integer(L, #field, card->field);
    LC_CARD_FACTS(SET)
}

/* Returns the facts of the named device, or else of the current one; nothing if that is the CPU. */
static lc_status card(lua_State *L, lc_call *call)
{
    lc_device *device;
    LC_TRY(call->arg[0].kind ? lc_engine_device(call->engine, call->arg[0].text, &device, call->err)
                             : lc_engine_current(call->engine, &device, call->err));
    const lc_card *facts = lc_cuda_card(device);
    if (!facts)
        return LC_OK;
    push_card(L, facts);
    lc_set_string(L, "id", device->id);
    lc_set_integer(L, "driver_major", facts->driver_major);
    return LC_OK;
}

const lc_lua_function lc_lua_card = {
    {.name = "card", .params = {{"device", LC_TEXT, .optional = true}}}, card};

static lc_status reference_card(lua_State *L, lc_call *call)
{
    (void)call;
    push_card(L, &lc_reference_card);
    return LC_OK;
}

const lc_lua_function lc_lua_reference_card = {{.name = "reference_card"}, reference_card};

enum { SOURCE, KERNEL, ARCH };

/* Compiles a pass's source for an architecture, and returns what its kernel takes from an SM. This
 * needs NVRTC, but no card. */
static lc_status resources(lua_State *L, lc_call *call)
{
    lc_compile_request request = {
        .source = call->arg[SOURCE].text, .arch = call->arg[ARCH].whole, .driver_major = INT_MAX};
    lc_binary binary;
    LC_TRY(lc_compile(&request, &binary, call->err));
    lc_resources taken = lc_binary_resources(&binary, call->arg[KERNEL].text);
    call->engine->counters.compiles += !binary.was_cached;
    lc_bytes_clear(&binary.bytes);
    lua_createtable(L, 0, 3);
    lc_set_integer(L, "registers", taken.registers);
    lc_set_integer(L, "shared", taken.shared);
    lc_set_integer(L, "local_bytes", taken.local);
    return LC_OK;
}

const lc_lua_function lc_lua_resources = {
    {.name = "resources",
     .needs = LC_NEEDS_KERNELS,
     .params = {[SOURCE] = {"source", LC_TEXT},
                [KERNEL] = {"kernel", LC_TEXT},
                [ARCH] = {"arch", LC_WHOLE, .min = 50, .max = 999}}},
    resources};
