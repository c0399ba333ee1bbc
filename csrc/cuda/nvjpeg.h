/* Finding and opening nvJPEG. As with cuda/driver.h, it is declared here so that lucida builds and
 * runs without it. */
#ifndef LC_CUDA_NVJPEG_H
#define LC_CUDA_NVJPEG_H

#include <limits.h>

#include "cuda/driver.h"

#ifndef NV_JPEG_HEADER /* else the toolkit's header has declared the real ones */
typedef unsigned nvjpegStatus_t, nvjpegBackend_t, nvjpegOutputFormat_t, nvjpegInputFormat_t;
typedef int nvjpegChromaSubsampling_t;
typedef struct nvjpegHandle *nvjpegHandle_t;
typedef struct nvjpegJpegState *nvjpegJpegState_t;
typedef struct nvjpegJpegStream *nvjpegJpegStream_t;
typedef struct nvjpegEncoderState *nvjpegEncoderState_t;
typedef struct nvjpegEncoderParams *nvjpegEncoderParams_t;
typedef struct {
    unsigned char *channel[4];
    size_t pitch[4];
} nvjpegImage_t;
#endif

/* These two are only ever passed as NULL, so `void` will do. They have a block of their own because
 * the types above are checked against the real ones, and these would not match. */
#ifndef NV_JPEG_HEADER
typedef void nvjpegDevAllocator_t, nvjpegPinnedAllocator_t;
#endif

/* X(name in nvjpeg.h, value). Each becomes a constant with LC_ before its name. */
#define LC_NVJPEG_CONSTANTS(X)                                                                     \
    X(NVJPEG_STATUS_ALLOCATOR_FAILURE, 5)                                                          \
    X(NVJPEG_BACKEND_DEFAULT, 0)                                                                   \
    X(NVJPEG_BACKEND_HARDWARE, 3)                                                                  \
    X(NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION, 32)                                              \
    X(NVJPEG_OUTPUT_Y, 2)                                                                          \
    X(NVJPEG_OUTPUT_RGBI, 5)                                                                       \
    X(NVJPEG_INPUT_RGBI, 5)                                                                        \
    X(NVJPEG_CSS_444, 0)                                                                           \
    X(NVJPEG_CSS_420, 2)                                                                           \
    X(NVJPEG_CSS_GRAY, 6)

/* X(member of lc_nvjpeg, the library's symbol, its parameters). */
#define LC_NVJPEG_CALLS(X)                                                                         \
    X(create, nvjpegCreateEx,                                                                      \
      (nvjpegBackend_t, nvjpegDevAllocator_t *, nvjpegPinnedAllocator_t *, unsigned,               \
       nvjpegHandle_t *))                                                                          \
    X(destroy, nvjpegDestroy, (nvjpegHandle_t))                                                    \
    X(decoder_create, nvjpegJpegStateCreate, (nvjpegHandle_t, nvjpegJpegState_t *))                \
    X(decoder_destroy, nvjpegJpegStateDestroy, (nvjpegJpegState_t))                                \
    X(parser_create, nvjpegJpegStreamCreate, (nvjpegHandle_t, nvjpegJpegStream_t *))               \
    X(parser_destroy, nvjpegJpegStreamDestroy, (nvjpegJpegStream_t))                               \
    X(parse, nvjpegJpegStreamParseHeader,                                                          \
      (nvjpegHandle_t, const unsigned char *, size_t, nvjpegJpegStream_t))                         \
    X(unsupported, nvjpegDecodeBatchedSupported, (nvjpegHandle_t, nvjpegJpegStream_t, int *))      \
    X(prepare, nvjpegDecodeBatchedInitialize,                                                      \
      (nvjpegHandle_t, nvjpegJpegState_t, int, int, nvjpegOutputFormat_t))                         \
    X(decode, nvjpegDecodeBatched,                                                                 \
      (nvjpegHandle_t, nvjpegJpegState_t, const unsigned char *const *, const size_t *,            \
       nvjpegImage_t *, CUstream))                                                                 \
    X(encoder_create, nvjpegEncoderStateCreate,                                                    \
      (nvjpegHandle_t, nvjpegEncoderState_t *, CUstream))                                          \
    X(encoder_destroy, nvjpegEncoderStateDestroy, (nvjpegEncoderState_t))                          \
    X(settings_create, nvjpegEncoderParamsCreate,                                                  \
      (nvjpegHandle_t, nvjpegEncoderParams_t *, CUstream))                                         \
    X(settings_destroy, nvjpegEncoderParamsDestroy, (nvjpegEncoderParams_t))                       \
    X(set_quality, nvjpegEncoderParamsSetQuality, (nvjpegEncoderParams_t, int, CUstream))          \
    X(set_sampling, nvjpegEncoderParamsSetSamplingFactors,                                         \
      (nvjpegEncoderParams_t, nvjpegChromaSubsampling_t, CUstream))                                \
    X(encode_planes, nvjpegEncodeYUV,                                                              \
      (nvjpegHandle_t, nvjpegEncoderState_t, nvjpegEncoderParams_t, const nvjpegImage_t *,         \
       nvjpegChromaSubsampling_t, int, int, CUstream))                                             \
    X(encode, nvjpegEncodeImage,                                                                   \
      (nvjpegHandle_t, nvjpegEncoderState_t, nvjpegEncoderParams_t, const nvjpegImage_t *,         \
       nvjpegInputFormat_t, int, int, CUstream))                                                   \
    X(retrieve, nvjpegEncodeRetrieveBitstream,                                                     \
      (nvjpegHandle_t, nvjpegEncoderState_t, unsigned char *, size_t *, CUstream))

#define LC_ENUMERATOR(name, value) LC_##name = (value),
enum { LC_NVJPEG_CONSTANTS(LC_ENUMERATOR) };
#undef LC_ENUMERATOR

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define LC_MEMBER(name, symbol, parameters) nvjpegStatus_t(*name) parameters;
typedef struct {
    LC_NVJPEG_CALLS(LC_MEMBER)
    char path[PATH_MAX];
} lc_nvjpeg;
#undef LC_MEMBER

/* The newest nvJPEG that serves a card of `arch` under a driver of CUDA `driver_major`. It stays
 * open for the life of the process. The error says what to install. */
lc_status lc_nvjpeg_open(int arch, int driver_major, const lc_nvjpeg **out, lc_error *err);

/* Turns a call's result into a status; `what` completes "nvJPEG cannot ...". */
lc_status lc_nvjpeg_check(nvjpegStatus_t result, const char *what, lc_error *err);

#endif
