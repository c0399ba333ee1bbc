/* `load` and `decode`: an image from a file, or from a file's bytes. */
#include "ops/io/load.h"

#include <assert.h>

#include "ops/io/decoding.h"
#include "ops/io/files.h"
#include "ops/pixels/convert.h"

const char lc_orient_option_name[] = "orient";

enum { MAX_PIXELS = LC_OPT_CHANNELS + 1, CODEC };

/* clang-format off */
#define LOAD_OPTIONS \
    {LC_HEADER_OPTIONS, \
     [MAX_PIXELS] = {"max_pixels", LC_NUMBER | LC_ANY_REAL | LC_POSITIVE, \
                     "a larger picture is refused before it is decoded; 2^28 if left out", \
                     .preset = LC_DEFAULT_MAX_PIXELS}, \
     [CODEC] = LC_CODEC_OPTION}
/* clang-format on */

/* Reads the file into the scope's bytes, unless an earlier attempt at this call has done so. */
static lc_status read_file(lc_call *call, const char *path, double max_pixels)
{
    size_t limit = lc_file_limit(call->engine, max_pixels);
    return call->scope->bytes.data ? LC_OK
                                   : lc_file_read(path, limit, &call->scope->bytes, call->err);
}

lc_status lc_read_header(lc_call *call, const char *path, lc_header *out)
{
    assert(lc_has_shared_option(call, LC_OPT_ORIENT, lc_orient_option_name));
    const lc_bytes *file = &call->scope->bytes;
    bool orient = call->opt[LC_OPT_ORIENT].whole;
    LC_TRY(read_file(call, path, LC_DEFAULT_MAX_PIXELS));
    LC_TRY(lc_name_file(path, lc_probe(file->data, file->size, orient, out, call->err), call->err));
    if (call->opt[LC_OPT_CHANNELS].kind)
        out->shape.channels = call->opt[LC_OPT_CHANNELS].whole;
    return LC_OK;
}

/* Makes the node on `device` that the file is decoded into. */
static lc_status allocate(lc_call *call, lc_decoding *file, lc_device *device, lc_node **out)
{
    if (!(*out = lc_add_unfilled_image(call, device, lc_decoding_shape(file))))
        return call->err->status;
    file->into = lc_node_pixels(*out);
    return LC_OK;
}

/* Afterwards file->on_gpu says whether the card decoded the file, into *out. */
static lc_status try_on_gpu(lc_call *call, lc_decoding *file, lc_node **out)
{
    lc_device *device;
    lc_jpeg *jpeg;
    LC_TRY(lc_engine_current(call->engine, &device, call->err));
    LC_TRY(lc_jpeg_open(device, &jpeg, call->err));
    lc_decoding_choose_decoder(file);
    if (!file->on_gpu)
        return LC_OK;
    LC_TRY(allocate(call, file, device, out));
    /* The memory comes from the pool, so queued work may still be reading what it held before. */
    LC_TRY(device->backend->wait(device, call->err));
    return lc_decode_on_gpu(jpeg, &file, 1, call->err);
}

static lc_status decode_bytes(lc_call *call, const uint8_t *data, size_t size)
{
    lc_decoding file;
    lc_node *image = NULL;
    LC_TRY(lc_decoding_begin(data, size, call->opt[LC_OPT_ORIENT].whole,
                             call->opt[MAX_PIXELS].number, &file, call->err));
    if (call->opt[CODEC].whole == LC_CODEC_GPU)
        LC_TRY(try_on_gpu(call, &file, &image));
    if (!file.on_gpu) {
        LC_TRY(allocate(call, &file, call->engine->cpu, &image));
        LC_TRY(lc_decode_on_cpu(&file, call->err));
    }
    image = lc_decoding_finish(call, &file, image, lc_current_device(call));
    const lc_arg *channels = &call->opt[LC_OPT_CHANNELS];
    return lc_add_result(call,
                         channels->kind ? lc_with_channels(call, image, channels->whole) : image);
}

static lc_status load(lc_call *call)
{
    const char *path = call->arg[0].text;
    const lc_bytes *file = &call->scope->bytes;
    LC_TRY(read_file(call, path, call->opt[MAX_PIXELS].number));
    return lc_name_file(path, decode_bytes(call, file->data, file->size), call->err);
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
