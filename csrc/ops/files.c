#include "ops/files.h"

#include <string.h>

#include "engine/compute.h"
#include "ops/convert.h"

#define USUAL_MAX_PIXELS 0x1p28

/* clang-format off */
#define LOAD_OPTIONS \
    {LC_HEADER_OPTIONS, \
     {"max_pixels", LC_NUMBER | LC_ANY_REAL | LC_POSITIVE, \
      "a larger picture is refused before it is decoded; 2^28 if left out", \
      .preset = USUAL_MAX_PIXELS}}
/* clang-format on */

/* Nothing longer can be a picture of max_pixels, so an endless stream is refused in the end. */
static lc_status read_file(lc_call *call, const char *path, double max_pixels)
{
    double limit = LC_MIN(24 * max_pixels + 0x1p28, (double)call->engine->cpu->memory / 2);
    return call->scope->bytes.data
               ? LC_OK
               : lc_file_read(path, (size_t)limit, &call->scope->bytes, call->err);
}

static lc_status about(lc_call *call, const char *path, lc_status status)
{
    return status == LC_OK ? LC_OK : lc_fail(call->err, status, "%s: %s", path, call->err->message);
}

lc_status lc_read_header(lc_call *call, const char *path, lc_header *out)
{
    const lc_bytes *file = &call->scope->bytes;
    LC_TRY(read_file(call, path, USUAL_MAX_PIXELS));
    LC_TRY(about(call, path,
                 lc_probe(file->data, file->size, call->opt[LC_OPT_ORIENT].whole, out, call->err)));
    if (call->opt[LC_OPT_CHANNELS].kind)
        out->shape.channels = call->opt[LC_OPT_CHANNELS].whole;
    return LC_OK;
}

static lc_status decode_bytes(lc_call *call, const uint8_t *data, size_t size)
{
    lc_header header;
    LC_TRY(lc_probe(data, size, call->opt[LC_OPT_ORIENT].whole, &header, call->err));
    double pixels = (double)header.shape.width * header.shape.height;
    if (pixels > call->opt[LC_OPT_MAX_PIXELS].number)
        return lc_refuse(call, "the picture is %dx%d, %.0f pixels, and max_pixels is %.0f",
                         header.shape.width, header.shape.height, pixels,
                         call->opt[LC_OPT_MAX_PIXELS].number);
    lc_node *image = lc_blank(call, call->engine->cpu, header.shape);
    if (!image)
        return call->err->status;
    lc_pixels into = lc_node_pixels(image);
    LC_TRY(lc_decode(data, size, &header, &into, call->err));
    image = lc_move(call, image, lc_here(call));
    const lc_arg *channels = &call->opt[LC_OPT_CHANNELS];
    return lc_give(call, channels->kind ? lc_with_channels(call, image, channels->whole) : image);
}

static lc_status load(lc_call *call)
{
    const char *path = call->arg[0].text;
    LC_TRY(read_file(call, path, call->opt[LC_OPT_MAX_PIXELS].number));
    return about(call, path, decode_bytes(call, call->scope->bytes.data, call->scope->bytes.size));
}

const lc_op lc_op_load = {
    {.name = "load",
     .doc = "Reads an image file now. The format is found by content; 16-bit samples stay u16, HDR "
            "is f32, and colour profiles are ignored.",
     .params = {{"path", LC_TEXT, "the file"}},
     .options = LOAD_OPTIONS},
    load};

static lc_status decode(lc_call *call)
{
    return decode_bytes(call, (const uint8_t *)call->arg[0].text, call->arg[0].size);
}

const lc_op lc_op_decode = {{.name = "decode",
                             .doc = "Like `load`, from a file's bytes.",
                             .params = {{"bytes", LC_BYTES, "the whole file"}},
                             .options = LOAD_OPTIONS},
                            decode};

/* Files have no white but their type's own. The exception is i32, which is data rather than a
 * picture, and is stored as it is. */
static lc_node *fit_to(lc_call *call, lc_node *image, lc_shape shape)
{
    if (lc_has_alpha(image) && shape.channels % 2 != 0)
        image = lc_flatten(call, image, &(lc_arg){.number = image->white}, LC_F32);
    if (image && (image->shape.type != shape.type || (shape.type == LC_F32 && image->white != 1)))
        image = lc_convert(call, image, shape.type);
    return lc_with_channels(call, image, shape.channels);
}

lc_status lc_encode_image(lc_call *call, lc_node *image, const char *format_name, int quality)
{
    const lc_format *format;
    lc_shape shape;
    LC_TRY(lc_format_for_writing(format_name, &format, call->err));
    LC_TRY(lc_format_fit(format, image->shape, &shape, call->err));
    if (shape.type == LC_U8 && image->white == UINT16_MAX) { /* made from u16: keep its depth */
        shape.type = LC_U16;
        LC_TRY(lc_format_fit(format, shape, &shape, call->err));
    }
    lc_node *host = lc_move(call, fit_to(call, image, shape), call->engine->cpu);
    if (!host)
        return call->err->status;
    LC_TRY(lc_compute(call->engine, host, NULL, call->err));
    lc_pixels pixels = lc_node_pixels(host);
    lc_bytes_clear(&call->scope->bytes);
    return lc_encode(format, &pixels, quality, &call->scope->bytes, call->err);
}

static lc_status save(lc_call *call)
{
    const char *path = call->arg[1].text, *dot = strrchr(path, '.');
    const char *format = call->opt[1].text;
    if (!format && (!dot || strchr(dot, '/')))
        return lc_refuse(call, "\"%s\" has no extension to tell the format by: add one, as in .png",
                         path);
    LC_TRY(about(
        call, path,
        lc_encode_image(call, call->arg[0].image, format ? format : dot + 1, call->opt[0].whole)));
    return lc_file_write(path, call->scope->bytes.data, call->scope->bytes.size, call->err);
}

const lc_op lc_op_save = {
    {.name = "save",
     .doc = "Writes an image file, whole or not at all. A type that the format lacks is converted, "
            "and alpha that it lacks is flattened on white.",
     .returns = "",
     .params = {LC_SELF,
                {"path", LC_TEXT, "ends in png, jpeg, jpg, webp, tiff, bmp, tga, pnm or hdr"}},
     .options = {LC_QUALITY_OPTION, {"format", LC_TEXT, "overrides the extension"}}},
    save};
