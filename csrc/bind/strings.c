/* Images and their files as Lua strings. */
#include "bind/function.h"
#include "engine/compute.h"
#include "engine/transfer.h"
#include "ops/files.h"

static lc_status info(lua_State *L, lc_call *call)
{
    lc_header header;
    LC_TRY(lc_read_header(call, call->arg[0].text, &header));
    lua_createtable(L, 0, 5);
    lc_set_integer(L, "width", header.shape.width);
    lc_set_integer(L, "height", header.shape.height);
    lc_set_integer(L, "channels", header.shape.channels);
    lc_set_string(L, "type", lc_type_names[header.shape.type]);
    lc_set_string(L, "format", lc_format_name(header.format));
    return LC_OK;
}

const lc_lua_function lc_lua_info = {
    {.name = "info",
     .needs = LC_NEEDS_FILES,
     .doc = "What `load` would give, without decoding the picture.",
     .returns =
         "{width: integer, height: integer, channels: integer, type: string, format: string}",
     .params = {{"path", LC_TEXT, "the file"}},
     .options = {LC_HEADER_OPTIONS}},
    info};

static lc_status encode(lua_State *L, lc_call *call)
{
    LC_TRY(lc_encode_image(call, call->arg[0].image, call->arg[1].text, call->opt[0].whole,
                           call->opt[1].whole));
    lua_pushlstring(L, (const char *)call->scope->bytes.data, call->scope->bytes.size);
    return LC_OK;
}

const lc_lua_function lc_lua_encode = {
    {.name = "encode",
     .doc = "Like `save`, to a string.",
     .returns = "string",
     .params = {LC_SELF, {"format", LC_TEXT, "png, jpeg, jpg, webp, tiff, bmp, tga, pnm or hdr"}},
     .options = {LC_QUALITY_OPTION, LC_CODEC_OPTION}},
    encode};

static lc_status bytes(lua_State *L, lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_shape shape = image->shape;
    LC_TRY(lc_compute(call->engine, image, NULL, call->err));
    if (!image->device->is_host || lc_node_pitch(image) != lc_row_size(shape)) {
        lc_node *packed = lc_blank(call, call->engine->cpu, shape); /* for its memory */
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
