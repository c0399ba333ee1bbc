/* A card's own JPEG codec, which decodes into the card's memory and encodes from it. The `data` of
 * every lc_pixels here is an address on the card.
 *
 * Any thread may decode or encode, and the call returns when the work is finished. That work is not
 * ordered after the device's queue. So the caller first waits, for the device or for a fence, until
 * no queued work uses the pixels. */
#ifndef LC_DEVICE_JPEG_H
#define LC_DEVICE_JPEG_H

#include "base/file.h"
#include "device/device.h"

/* The most pictures in one call of `decode`. A hardware decoder has several engines, and needs this
 * many to keep them all busy. */
#define LC_JPEG_GROUP 64

/* The encoder refuses some pictures with a shorter side than this. */
#define LC_JPEG_MIN_SIDE 16

typedef struct lc_jpeg lc_jpeg;

/* A file to decode. */
typedef struct {
    const uint8_t *data; /* has passed lc_is_sound_baseline */
    size_t size;
    lc_pixels into; /* has the shape stored in the file: the EXIF orientation is not applied */
    bool decoded;   /* set by `decode` */
} lc_jpeg_picture;

/* A point in the device's queue of work, which another thread can sleep until. */
typedef struct lc_fence lc_fence;

typedef struct {
    /* Takes up to LC_JPEG_GROUP pictures with the same number of channels. A picture that the
     * decoder does not support is no failure: its `decoded` is false. After a failure, every
     * picture's is. */
    lc_status (*decode)(lc_jpeg *jpeg, lc_jpeg_picture *pictures, int count, lc_error *err);

    /* Takes grey or RGB u8. On success the caller owns *out. */
    lc_status (*encode)(lc_jpeg *jpeg, const lc_pixels *pixels, int quality, lc_bytes *out,
                        lc_error *err);

    /* Moves *fence to the end of the work queued so far, making the fence first if it is NULL. */
    lc_status (*record_fence)(lc_jpeg *jpeg, lc_fence **fence, lc_error *err);
    lc_status (*wait_for_fence)(lc_jpeg *jpeg, lc_fence *fence, lc_error *err);
    void (*free_fence)(lc_jpeg *jpeg, lc_fence *fence);
} lc_jpeg_backend;

struct lc_jpeg {
    const lc_jpeg_backend *backend;
    const lc_device *device;
    bool has_hardware; /* the card has a fixed-function decoder; else kernels do the decoding */
};

/* The device's codec, which the device owns. The error says what is missing. */
static inline lc_status lc_jpeg_open(lc_device *device, lc_jpeg **out, lc_error *err)
{
    if (!device->backend->open_jpeg)
        return lc_fail(err, LC_ERR_ARGUMENT,
                       "codec=\"gpu\" needs an NVIDIA card and nvJPEG, and the device is "
                       "\"cpu\": `lucida doctor` says what to install");
    return device->backend->open_jpeg(device, out, err);
}

#endif
