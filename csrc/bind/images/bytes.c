/* Pixels as a Lua string. */
#include "bind/function.h"
#include "engine/compute.h"
#include "engine/transfer.h"

static lc_status bytes(lua_State *L, lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_shape shape = image->shape;
    LC_TRY(lc_compute(call->engine, image, NULL, call->err));
    if (!image->device->is_host || lc_node_pitch(image) != lc_row_size(shape)) {
        /* This node is only a buffer: its rows are packed, not at a node's usual pitch. */
        lc_node *packed = lc_add_unfilled_image(call, call->engine->cpu, shape);
        if (!packed)
            return call->err->status;
        lc_pixels into = {shape, lc_node_pixels(packed).data, lc_row_size(shape)};
        LC_TRY(lc_download(call->engine, image, &into, call->err));
        image = packed;
    }
    lua_pushlstring(L, (const char *)lc_node_pixels(image).data, lc_packed_size(shape));
    return LC_OK;
}

const lc_lua_function lc_lua_bytes = {
    {.name = "bytes",
     .doc = "The samples as a string of packed rows, in native byte order.",
     .returns = "string",
     .params = {LC_SELF}},
    bytes};
