/* Compiling the user's own kernels. lua/lucida/kernel/ writes the source and reads the result. */
#include "bind/launches/kernel.h"

#include <string.h>

#include "cuda/cuda.h"

enum { SOURCE, NAME, ARCH, HEADERS, CONTRACT, DRIVER };

/* Its `code` is laid out as an lc_user_code, for Lua to hand back to load_kernel and run_kernel. */
static void push_binary(lua_State *L, const lc_binary *binary)
{
    lc_resources resources = lc_binary_resources(binary, binary->symbol);
    lua_createtable(L, 0, 6);
    lc_set_string(L, "symbol", binary->symbol);
    lc_set_string(L, "ptx", binary->ptx);
    lc_set_integer(L, "registers", resources.registers);
    lc_set_integer(L, "shared", resources.shared);
    lua_pushlstring(L, binary->image, binary->image_size + 1);
    lua_pushlstring(L, binary->symbol, strlen(binary->symbol) + 1);
    lua_concat(L, 2);
    lua_setfield(L, -2, "code");
}

static lc_status compile_kernel(lua_State *L, lc_call *call)
{
    const lc_arg *arg = call->arg;
    const char **headers = lc_scratch(call, arg[HEADERS].count, sizeof *headers);
    if (!headers)
        return call->err->status;
    for (int i = 0; i < arg[HEADERS].count; i++)
        headers[i] = arg[HEADERS].items[i].text;
    lc_compile_request request = {.source = arg[SOURCE].text,
                                  .arch = arg[ARCH].whole,
                                  .driver_major = arg[DRIVER].whole,
                                  .kernel = arg[NAME].text,
                                  .contract = arg[CONTRACT].whole,
                                  .blank_count = arg[HEADERS].count,
                                  .blank_headers = headers};
    lc_binary binary;
    LC_TRY(lc_compile(&request, &binary, call->err));
    call->engine->counters.compiles += !binary.was_cached;
    lc_bytes_clear(&call->scope->bytes);
    call->scope->bytes = binary.bytes;
    push_binary(L, &binary);
    return LC_OK;
}

const lc_lua_function lc_lua_compile_kernel = {
    {.name = "compile_kernel",
     .needs = LC_NEEDS_KERNELS,
     .params = {[SOURCE] = {"source", LC_TEXT},
                [NAME] = {"name", LC_TEXT},
                [ARCH] = {"arch", LC_WHOLE, .min = 50, .max = 999},
                [HEADERS] = {"headers", LC_TEXT | LC_MANY},
                [CONTRACT] = {"fmad", LC_BOOLEAN},
                [DRIVER] = {"driver", LC_WHOLE, .optional = true, .preset = INT_MAX}}},
    compile_kernel};

lc_status lc_read_user_launch(lc_call *call, lc_user_launch *out)
{
    *out = (lc_user_launch){.code = {call->arg[LC_ARG_CODE].text, call->arg[LC_ARG_CODE].size}};
    LC_TRY(lc_engine_device(call->engine, call->arg[LC_ARG_DEVICE].text, &out->device, call->err));
    if (!lc_cuda_card(out->device))
        return lc_refuse(call, "a CUDA kernel cannot run on %s", out->device->id);
    return lc_read_launch(call, &out->launch);
}

/* Loads a kernel, and returns what the driver says of it. `blocks_per_sm` is 0 unless the options
 * give a block. */
static lc_status load_kernel(lua_State *L, lc_call *call)
{
    lc_user_launch job;
    lc_user_facts facts;
    LC_TRY(lc_read_user_launch(call, &job));
    LC_TRY(lc_user_describe(job.device, job.code, &job.launch, &facts, call->err));
    lua_createtable(L, 0, 4);
    lc_set_integer(L, "registers", facts.registers);
    lc_set_integer(L, "shared", facts.shared);
    lc_set_integer(L, "max_threads", facts.max_threads);
    lc_set_integer(L, "blocks_per_sm", facts.blocks_per_sm);
    return LC_OK;
}

const lc_lua_function lc_lua_load_kernel = {{.name = "load_kernel",
                                             .needs = LC_NEEDS_KERNELS,
                                             .params = {LC_KERNEL_PARAMS},
                                             .options = {LC_LAUNCH_OPTIONS}},
                                            load_kernel};

enum { VALUE, SIZE };

/* Returns a number as the bytes of a float or a double. Lua 5.1 has no string.pack to do that. */
static lc_status float_bytes(lua_State *L, lc_call *call)
{
    double wide = call->arg[VALUE].number;
    float narrow = (float)wide;
    if (call->arg[SIZE].whole == sizeof narrow)
        lua_pushlstring(L, (const char *)&narrow, sizeof narrow);
    else
        lua_pushlstring(L, (const char *)&wide, sizeof wide);
    return LC_OK;
}

const lc_lua_function lc_lua_float_bytes = {
    {.name = "float_bytes",
     .params = {[VALUE] = {"value", LC_NUMBER | LC_ANY_REAL}, [SIZE] = {"size", LC_WHOLE}}},
    float_bytes};
