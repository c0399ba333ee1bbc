/* JPEG to and from a card's memory, by nvJPEG. The `data` of pixels here is an address on the card.
 * Decoding and encoding run on streams of their own, so the device's queued work must be done with
 * those pixels first; any thread may ask for them, and they return when finished. */
#ifndef LC_CUDA_JPEG_H
#define LC_CUDA_JPEG_H

#include "base/file.h"
#include "graph/device.h"

/* The hardware decoder has several engines, and needs this many pictures to keep them all busy. */
#define LC_JPEG_GROUP 64

/* The encoder refuses some pictures with a shorter side than this. */
#define LC_JPEG_MIN_SIDE 16

typedef struct lc_jpeg lc_jpeg;

typedef struct {
    const uint8_t *data; /* has passed lc_is_sound_baseline */
    size_t size;
    lc_pixels into; /* as stored: not turned */
    bool decoded;
} lc_jpeg_picture;

/* The device's codec, which it keeps. The error says what is missing. */
lc_status lc_jpeg_open(lc_device *device, lc_jpeg **out, lc_error *err);
const lc_device *lc_jpeg_device(const lc_jpeg *jpeg);
bool lc_jpeg_has_hardware(const lc_jpeg *jpeg);

/* Takes up to LC_JPEG_GROUP pictures with the same number of channels. Those that the decoder does
 * not support are left without `decoded`, which is no failure; after a failure, all are. */
lc_status lc_jpeg_decode(lc_jpeg *jpeg, lc_jpeg_picture *pictures, int count, lc_error *err);

/* Takes grey or RGB u8. On success the caller owns *out. */
lc_status lc_jpeg_encode(lc_jpeg *jpeg, const lc_pixels *pixels, int quality, lc_bytes *out,
                         lc_error *err);

/* A point in the device's queue of work, for another thread to sleep until. It starts as NULL. */
typedef struct CUevent_st *lc_fence;
lc_status lc_fence_set(lc_jpeg *jpeg, lc_fence *fence, lc_error *err);
lc_status lc_fence_wait(lc_jpeg *jpeg, lc_fence fence, lc_error *err);
void lc_fence_free(lc_jpeg *jpeg, lc_fence fence);

#endif
