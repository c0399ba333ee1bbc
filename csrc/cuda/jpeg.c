#include "cuda/jpeg.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/jpeg.h"
#include "cuda/gpu.h"
#include "cuda/nvjpeg.h"

enum { DECODERS = 16, ENCODERS = 4 };

/* What one thread needs to decode or to encode. Each part is made when first wanted. */
typedef struct {
    bool busy;
    CUstream stream;
    CUevent done;
    nvjpegJpegState_t decoder;
    nvjpegJpegStream_t parser;
    nvjpegEncoderState_t encoder;
    nvjpegEncoderParams_t settings;
} lane;

struct lc_jpeg {
    lc_gpu *gpu;
    const lc_nvjpeg *nv;
    nvjpegHandle_t plain, hardware; /* the second is NULL on a card that has none */
    pthread_mutex_t lock;
    pthread_cond_t freed;
    lane lanes[DECODERS + ENCODERS];
};

static lc_status start(lc_jpeg *jpeg, lc_error *err)
{
    const unsigned flags = LC_NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION;
    nvjpegHandle_t handle;
    LC_TRY(lc_nvjpeg_check(jpeg->nv->create(LC_NVJPEG_BACKEND_DEFAULT, NULL, NULL, flags, &handle),
                           "start", err));
    jpeg->plain = handle;
    if (jpeg->nv->create(LC_NVJPEG_BACKEND_HARDWARE, NULL, NULL, flags, &handle) == 0)
        jpeg->hardware = handle;
    return LC_OK;
}

lc_status lc_jpeg_open(lc_device *device, lc_jpeg **out, lc_error *err)
{
    if (device->is_host)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "codec=\"gpu\" needs an NVIDIA card and nvJPEG, and the device is "
                       "\"cpu\": `lucida doctor` says what to install");
    lc_gpu *gpu = (lc_gpu *)device;
    if (!gpu->jpeg) {
        const lc_nvjpeg *nv;
        LC_TRY(lc_nvjpeg_open(lc_card_arch(&gpu->card), gpu->card.driver_major, &nv, err));
        if (!(gpu->jpeg = malloc(sizeof *gpu->jpeg)))
            return lc_fail_memory(err);
        *gpu->jpeg = (lc_jpeg){gpu, nv, .lock = PTHREAD_MUTEX_INITIALIZER,
                               .freed = PTHREAD_COND_INITIALIZER};
    }
    if (!gpu->jpeg->plain) {
        LC_TRY(lc_gpu_enter(gpu, err));
        LC_TRY(lc_gpu_leave(start(gpu->jpeg, err)));
    }
    *out = gpu->jpeg;
    return LC_OK;
}

static void close_lane(const lc_nvjpeg *nv, const lane *l)
{
    if (l->parser)
        nv->parser_destroy(l->parser);
    if (l->decoder)
        nv->decoder_destroy(l->decoder);
    if (l->settings)
        nv->settings_destroy(l->settings);
    if (l->encoder)
        nv->encoder_destroy(l->encoder);
    if (l->done)
        lc_cu.event_destroy(l->done);
    if (l->stream)
        lc_cu.stream_destroy(l->stream);
}

void lc_jpeg_close(lc_gpu *gpu, bool entered)
{
    lc_jpeg *jpeg = gpu->jpeg;
    if (jpeg && entered) {
        for (int i = 0; i < LC_COUNT(jpeg->lanes); i++)
            close_lane(jpeg->nv, &jpeg->lanes[i]);
        if (jpeg->hardware)
            jpeg->nv->destroy(jpeg->hardware);
        if (jpeg->plain)
            jpeg->nv->destroy(jpeg->plain);
    }
    free(jpeg);
}

const lc_device *lc_jpeg_device(const lc_jpeg *jpeg)
{
    return &jpeg->gpu->device;
}

bool lc_jpeg_has_hardware(const lc_jpeg *jpeg)
{
    return jpeg->hardware != NULL;
}

/* Waiting for such an event leaves the core to others; waiting for a stream would spin. */
static CUresult record(CUevent *event, CUstream stream)
{
    return lc_event_record(event, LC_CU_EVENT_BLOCKING_SYNC | LC_CU_EVENT_DISABLE_TIMING, stream);
}

lc_status lc_fence_set(lc_jpeg *jpeg, lc_fence *fence, lc_error *err)
{
    LC_TRY(lc_gpu_enter(jpeg->gpu, err));
    return lc_gpu_leave(
        lc_driver_check(record(fence, jpeg->gpu->stream), "mark the GPU's work", err));
}

lc_status lc_fence_wait(lc_jpeg *jpeg, lc_fence fence, lc_error *err)
{
    LC_TRY(lc_gpu_enter(jpeg->gpu, err));
    return lc_gpu_leave(lc_driver_check(lc_cu.event_wait(fence), "wait for the GPU", err));
}

void lc_fence_free(lc_jpeg *jpeg, lc_fence fence)
{
    lc_error ignored;
    if (fence && lc_gpu_enter(jpeg->gpu, &ignored) == LC_OK)
        lc_gpu_leave(lc_driver_check(lc_cu.event_destroy(fence), "", &ignored));
}

/* The first of `count` lanes to be free. */
static lane *take_lane(lc_jpeg *jpeg, int first, int count)
{
    pthread_mutex_lock(&jpeg->lock);
    int i = 0;
    for (; jpeg->lanes[first + i].busy; i = (i + 1) % count)
        if (i == count - 1)
            pthread_cond_wait(&jpeg->freed, &jpeg->lock);
    jpeg->lanes[first + i].busy = true;
    pthread_mutex_unlock(&jpeg->lock);
    return &jpeg->lanes[first + i];
}

static lc_status open_stream(lane *l, lc_error *err)
{
    CUresult result = l->stream ? 0 : lc_cu.stream_create(&l->stream, LC_CU_STREAM_NON_BLOCKING);
    return lc_driver_check(result, "make a stream on the GPU", err);
}

/* Waits for the lane's work, even after a failure, since the caller will free what that uses. */
static lc_status drain(lane *l, lc_status status, lc_error *err)
{
    CUresult result = record(&l->done, l->stream);
    result = result ? lc_cu.stream_wait(l->stream) : lc_cu.event_wait(l->done);
    return result ? lc_driver_check(result, "wait for nvJPEG", err) : status;
}

static lc_status leave_lane(lc_jpeg *jpeg, lane *l, lc_status status)
{
    pthread_mutex_lock(&jpeg->lock);
    l->busy = false;
    pthread_cond_broadcast(&jpeg->freed);
    pthread_mutex_unlock(&jpeg->lock);
    return lc_gpu_leave(status);
}

static nvjpegImage_t describe(const lc_pixels *pixels)
{
    return (nvjpegImage_t){{pixels->data}, {pixels->pitch}};
}

static bool is_supported(const lc_jpeg *jpeg, const lane *l, const lc_jpeg_picture *picture)
{
    int unsupported = 1;
    return !jpeg->hardware ||
           (jpeg->nv->parse(jpeg->hardware, picture->data, picture->size, l->parser) == 0 &&
            jpeg->nv->unsupported(jpeg->hardware, l->parser, &unsupported) == 0 && !unsupported);
}

static lc_status decode_in(const lc_jpeg *jpeg, lane *l, lc_jpeg_picture *pictures, int count,
                           lc_error *err)
{
    const lc_nvjpeg *nv = jpeg->nv;
    nvjpegHandle_t handle = jpeg->hardware ? jpeg->hardware : jpeg->plain;
    LC_TRY(open_stream(l, err));
    nvjpegStatus_t result = l->decoder ? 0 : nv->decoder_create(handle, &l->decoder);
    result = result || l->parser ? result : nv->parser_create(handle, &l->parser);
    LC_TRY(lc_nvjpeg_check(result, "make a decoder", err));

    const unsigned char *files[LC_JPEG_GROUP];
    size_t sizes[LC_JPEG_GROUP];
    nvjpegImage_t images[LC_JPEG_GROUP];
    int taken = 0;
    for (int i = 0; i < count; i++)
        if ((pictures[i].decoded = is_supported(jpeg, l, &pictures[i]))) {
            files[taken] = pictures[i].data;
            sizes[taken] = pictures[i].size;
            images[taken++] = describe(&pictures[i].into);
        }
    if (taken == 0)
        return LC_OK;
    unsigned format =
        pictures->into.shape.channels == 1 ? LC_NVJPEG_OUTPUT_Y : LC_NVJPEG_OUTPUT_RGBI;
    LC_TRY(lc_nvjpeg_check(nv->prepare(handle, l->decoder, taken, 1, format), "prepare to decode",
                           err));
    result = nv->decode(handle, l->decoder, files, sizes, images, l->stream);
    return drain(l, lc_nvjpeg_check(result, "decode", err), err);
}

lc_status lc_jpeg_decode(lc_jpeg *jpeg, lc_jpeg_picture *pictures, int count, lc_error *err)
{
    lc_status status = lc_gpu_enter(jpeg->gpu, err);
    if (status == LC_OK) {
        lane *l = take_lane(jpeg, 0, DECODERS);
        status = leave_lane(jpeg, l, decode_in(jpeg, l, pictures, count, err));
    }
    for (int i = 0; status != LC_OK && i < count; i++)
        pictures[i].decoded = false;
    return status;
}

/* Chroma is subsampled at the same qualities as on the CPU. */
static nvjpegStatus_t start_encoding(const lc_jpeg *jpeg, lane *l, const lc_pixels *pixels,
                                     int quality)
{
    const lc_nvjpeg *nv = jpeg->nv;
    lc_shape shape = pixels->shape;
    nvjpegImage_t image = describe(pixels);
    int sampling = shape.channels == 1                   ? LC_NVJPEG_CSS_GRAY
                   : quality > LC_MAX_SUBSAMPLED_QUALITY ? LC_NVJPEG_CSS_444
                                                         : LC_NVJPEG_CSS_420;
    nvjpegStatus_t result = nv->set_quality(l->settings, quality, l->stream);
    result = result ? result : nv->set_sampling(l->settings, sampling, l->stream);
    if (result)
        return result;
    if (shape.channels == 1)
        return nv->encode_planes(jpeg->plain, l->encoder, l->settings, &image, sampling,
                                 shape.width, shape.height, l->stream);
    return nv->encode(jpeg->plain, l->encoder, l->settings, &image, LC_NVJPEG_INPUT_RGBI,
                      shape.width, shape.height, l->stream);
}

static lc_status encode_in(const lc_jpeg *jpeg, lane *l, const lc_pixels *pixels, int quality,
                           lc_bytes *out, lc_error *err)
{
    const lc_nvjpeg *nv = jpeg->nv;
    LC_TRY(open_stream(l, err));
    nvjpegStatus_t result =
        l->encoder ? 0 : nv->encoder_create(jpeg->plain, &l->encoder, l->stream);
    result =
        result || l->settings ? result : nv->settings_create(jpeg->plain, &l->settings, l->stream);
    LC_TRY(lc_nvjpeg_check(result, "make an encoder", err));
    LC_TRY(drain(l, lc_nvjpeg_check(start_encoding(jpeg, l, pixels, quality), "encode", err), err));
    result = nv->retrieve(jpeg->plain, l->encoder, NULL, &out->size, l->stream);
    LC_TRY(drain(l, lc_nvjpeg_check(result, "tell the file's size", err), err));
    if (!(out->data = malloc(out->size)))
        return lc_fail_memory(err);
    result = nv->retrieve(jpeg->plain, l->encoder, out->data, &out->size, l->stream);
    return drain(l, lc_nvjpeg_check(result, "fetch the file", err), err);
}

lc_status lc_jpeg_encode(lc_jpeg *jpeg, const lc_pixels *pixels, int quality, lc_bytes *out,
                         lc_error *err)
{
    *out = (lc_bytes){0};
    LC_TRY(lc_gpu_enter(jpeg->gpu, err));
    lane *l = take_lane(jpeg, DECODERS, ENCODERS);
    lc_status status = leave_lane(jpeg, l, encode_in(jpeg, l, pixels, quality, out, err));
    if (status != LC_OK)
        lc_bytes_clear(out);
    return status;
}
