#include "ops/files.h"

#include <string.h>

#include "codec/format.h"
#include "ops/convert.h"
#include "ops/foreign.h"
#include "ops/geometry.h"

const char *const lc_codec_names[] = {"cpu", "gpu", NULL};

/* clang-format off */
#define LOAD_OPTIONS \
    {LC_HEADER_OPTIONS, \
     {"max_pixels", LC_NUMBER | LC_ANY_REAL | LC_POSITIVE, \
      "a larger picture is refused before it is decoded; 2^28 if left out", \
      .preset = LC_USUAL_MAX_PIXELS}, \
     LC_CODEC_OPTION}
/* clang-format on */

/* Nothing longer can be a picture of max_pixels, so an endless stream is refused in the end. */
size_t lc_file_limit(const lc_engine *engine, double max_pixels)
{
    return (size_t)LC_MIN(24 * max_pixels + 0x1p28, (double)engine->cpu->memory / 2);
}

static lc_status read_file(lc_call *call, const char *path, double max_pixels)
{
    size_t limit = lc_file_limit(call->engine, max_pixels);
    return call->scope->bytes.data ? LC_OK
                                   : lc_file_read(path, limit, &call->scope->bytes, call->err);
}

static lc_status about(lc_call *call, const char *path, lc_status status)
{
    return status == LC_OK ? LC_OK : lc_fail(call->err, status, "%s: %s", path, call->err->message);
}

lc_status lc_read_header(lc_call *call, const char *path, lc_header *out)
{
    const lc_bytes *file = &call->scope->bytes;
    LC_TRY(read_file(call, path, LC_USUAL_MAX_PIXELS));
    LC_TRY(about(call, path,
                 lc_probe(file->data, file->size, call->opt[LC_OPT_ORIENT].whole, out, call->err)));
    if (call->opt[LC_OPT_CHANNELS].kind)
        out->shape.channels = call->opt[LC_OPT_CHANNELS].whole;
    return LC_OK;
}

lc_status lc_probe_within(const uint8_t *data, size_t size, bool orient, double max_pixels,
                          lc_header *out, lc_error *err)
{
    LC_TRY(lc_probe(data, size, orient, out, err));
    double pixels = (double)out->shape.width * out->shape.height;
    if (pixels > max_pixels)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "the picture is %dx%d, %.0f pixels, and max_pixels is %.0f",
                       out->shape.width, out->shape.height, pixels, max_pixels);
    return LC_OK;
}

lc_shape lc_stored_shape(const lc_header *header)
{
    return lc_turned_shape(header->shape, header->orientation);
}

lc_node *lc_upright(lc_call *call, lc_node *stored, int orientation)
{
    if (LC_BIT(orientation) & (LC_BIT(2) | LC_BIT(3) | LC_BIT(7) | LC_BIT(8)))
        stored = lc_flip(call, stored, LC_HORIZONTAL);
    if (LC_BIT(orientation) & (LC_BIT(3) | LC_BIT(4) | LC_BIT(6) | LC_BIT(7)))
        stored = lc_flip(call, stored, LC_VERTICAL);
    return orientation > 4 ? lc_transpose(call, stored) : stored;
}

/* Leaves *out NULL if the file is one for the CPU. */
static lc_status decode_on_gpu(lc_call *call, lc_span file, const lc_header *header, lc_node **out)
{
    lc_device *device;
    lc_jpeg *jpeg;
    LC_TRY(lc_engine_current(call->engine, &device, call->err));
    LC_TRY(lc_jpeg_open(device, &jpeg, call->err));
    if (!lc_is_sound_baseline(file.data, file.size))
        return LC_OK;
    lc_node *stored = lc_blank(call, device, lc_stored_shape(header));
    if (!stored)
        return call->err->status;
    LC_TRY(device->backend->wait(device, call->err)); /* queued work may still read the block */
    lc_jpeg_picture picture = {file.data, file.size, lc_node_pixels(stored)};
    LC_TRY(lc_jpeg_decode(jpeg, &picture, 1, call->err));
    if (picture.decoded && !(*out = lc_upright(call, stored, header->orientation)))
        return call->err->status;
    return LC_OK;
}

static lc_node *decode_on_cpu(lc_call *call, lc_span file, const lc_header *header)
{
    lc_node *image = lc_blank(call, call->engine->cpu, header->shape);
    if (!image)
        return NULL;
    lc_pixels into = lc_node_pixels(image);
    if (lc_decode(file.data, file.size, header, &into, call->err) != LC_OK)
        return NULL;
    return lc_move(call, image, lc_here(call));
}

static lc_status decode_bytes(lc_call *call, const uint8_t *data, size_t size)
{
    lc_header header;
    lc_node *image = NULL;
    LC_TRY(lc_probe_within(data, size, call->opt[LC_OPT_ORIENT].whole,
                           call->opt[LC_OPT_MAX_PIXELS].number, &header, call->err));
    if (call->opt[LC_OPT_CODEC].whole == LC_CODEC_GPU)
        LC_TRY(decode_on_gpu(call, (lc_span){data, size}, &header, &image));
    if (!image)
        image = decode_on_cpu(call, (lc_span){data, size}, &header);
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
     .needs = LC_NEEDS_FILES,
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

static lc_status choose_shape(const lc_node *image, const lc_format *format, lc_shape *out,
                              lc_error *err)
{
    LC_TRY(lc_format_fit(format, image->shape, out, err));
    if (out->type != LC_U8 || image->white != UINT16_MAX)
        return LC_OK;
    out->type = LC_U16; /* made from u16: keep its depth */
    return lc_format_fit(format, *out, out, err);
}

lc_node *lc_encodable(lc_call *call, lc_node *image, const lc_format *format, const lc_jpeg *jpeg)
{
    lc_shape shape;
    if (choose_shape(image, format, &shape, call->err) != LC_OK)
        return NULL;
    bool stays = jpeg && format == &lc_format_jpeg && lc_jpeg_device(jpeg) == image->device &&
                 LC_MIN(shape.width, shape.height) >= LC_JPEG_MIN_SIDE;
    image = lc_move(call, fit_to(call, image, shape), stays ? image->device : call->engine->cpu);
    return lc_own(call, image);
}

static lc_status encode_as(lc_call *call, lc_node *image, const lc_format *format, int quality,
                           int codec)
{
    lc_jpeg *jpeg = NULL;
    if (codec == LC_CODEC_GPU)
        LC_TRY(lc_jpeg_open(image->device, &jpeg, call->err));
    if (!(image = lc_encodable(call, image, format, jpeg)))
        return call->err->status;
    lc_pixels pixels = lc_node_pixels(image);
    lc_bytes_clear(&call->scope->bytes);
    if (image->device->is_host)
        return lc_encode(format, &pixels, quality, &call->scope->bytes, call->err);
    LC_TRY(image->device->backend->wait(image->device, call->err));
    return lc_jpeg_encode(jpeg, &pixels, quality, &call->scope->bytes, call->err);
}

lc_status lc_encode_image(lc_call *call, lc_node *image, const char *format_name, int quality,
                          int codec)
{
    const lc_format *format;
    LC_TRY(lc_format_for_writing(format_name, &format, call->err));
    return encode_as(call, image, format, quality, codec);
}

lc_status lc_format_of_path(const char *path, const lc_format **out, lc_error *err)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "\"%s\" has no extension to tell the format by: add one, as in .png", path);
    lc_status status = lc_format_for_writing(dot + 1, out, err);
    return status == LC_OK ? LC_OK : lc_fail(err, status, "%s: %s", path, err->message);
}

static lc_status save(lc_call *call)
{
    const char *path = call->arg[1].text, *name = call->opt[1].text;
    const lc_format *format;
    LC_TRY(name ? about(call, path, lc_format_for_writing(name, &format, call->err))
                : lc_format_of_path(path, &format, call->err));
    LC_TRY(
        about(call, path,
              encode_as(call, call->arg[0].image, format, call->opt[0].whole, call->opt[2].whole)));
    return lc_file_write(path, call->scope->bytes.data, call->scope->bytes.size, call->err);
}

const lc_op lc_op_save = {
    {.name = "save",
     .needs = LC_NEEDS_FILES,
     .doc = "Writes an image file, whole or not at all. A type that the format lacks is converted, "
            "and alpha that it lacks is flattened on white.",
     .returns = "",
     .params = {LC_SELF,
                {"path", LC_TEXT, "ends in png, jpeg, jpg, webp, tiff, bmp, tga, pnm or hdr"}},
     .options = {LC_QUALITY_OPTION,
                 {"format", LC_TEXT, "overrides the extension"},
                 LC_CODEC_OPTION}},
    save};
