/* `save`: an image to a file. */
#include "ops/io/save.h"

#include "ops/point.h"

lc_status lc_encode_image(lc_call *call, lc_node *image, const lc_format *format, int quality,
                          int codec)
{
    lc_encoding file = {format, quality};
    if (codec == LC_CODEC_GPU)
        LC_TRY(lc_jpeg_open(image->device, &file.jpeg, call->err));
    if (!(image = lc_encoding_begin(call, image, &file)))
        return call->err->status;
    if (file.on_gpu)
        LC_TRY(image->device->backend->wait(image->device, call->err));
    lc_bytes_clear(&call->scope->bytes);
    return lc_encoding_finish(&file, &call->scope->bytes, call->err);
}

enum { IMAGE, PATH };
enum { QUALITY, FORMAT, CODEC };

static lc_status save(lc_call *call)
{
    const lc_arg *opt = call->opt;
    const char *path = call->arg[PATH].text, *name = opt[FORMAT].text;
    const lc_format *format;
    LC_TRY(name ? lc_name_file(path, lc_format_for_writing(name, &format, call->err), call->err)
                : lc_format_of_path(path, &format, call->err));
    lc_status status =
        lc_encode_image(call, call->arg[IMAGE].image, format, opt[QUALITY].whole, opt[CODEC].whole);
    LC_TRY(lc_name_file(path, status, call->err));
    return lc_file_write(path, call->scope->bytes.data, call->scope->bytes.size, call->err);
}

const lc_op lc_op_save = {
    {.name = "save",
     .needs = LC_NEEDS_FILES,
     .doc = "Writes an image file, whole or not at all. A type that the format lacks is converted, "
            "and alpha that it lacks is flattened on white.",
     .returns = "",
     .params = {[IMAGE] = LC_SELF,
                [PATH] = {"path", LC_TEXT,
                          "ends in png, jpeg, jpg, webp, tiff, bmp, tga, pnm or hdr"}},
     .options = {[QUALITY] = LC_QUALITY_OPTION,
                 [FORMAT] = {"format", LC_TEXT, "overrides the extension"},
                 [CODEC] = LC_CODEC_OPTION}},
    save};
