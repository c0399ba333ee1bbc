/* A tensor: images of one size, packed one after another in a device's memory. */
#ifndef LC_DEVICE_TENSOR_H
#define LC_DEVICE_TENSOR_H

#include "base/shape.h"

/* Each is its size in bytes. */
typedef enum { LC_TENSOR_U8 = 1, LC_TENSOR_F16 = 2, LC_TENSOR_F32 = 4 } lc_tensor_type;

typedef struct {
    uintptr_t address;
    int count, width, height, channels;
    lc_tensor_type type;
    bool is_planar; /* NCHW; otherwise NHWC */
} lc_tensor;

/* An image in the device's memory that has a tensor's sides and channels, and its place there. */
typedef struct {
    uintptr_t address;
    size_t pitch;
    lc_type type;
    int index;
} lc_tensor_part;

/* The bytes that one image takes. */
static inline size_t lc_tensor_stride(const lc_tensor *tensor)
{
    return (size_t)tensor->width * tensor->height * tensor->channels * tensor->type;
}

static inline size_t lc_tensor_size(const lc_tensor *tensor)
{
    return lc_tensor_stride(tensor) * tensor->count;
}

/* Its four dimensions, outermost first. */
static inline void lc_tensor_shape(const lc_tensor *tensor, int64_t shape[4])
{
    int rows = tensor->is_planar ? 2 : 1;
    shape[0] = tensor->count;
    shape[rows] = tensor->height;
    shape[rows + 1] = tensor->width;
    shape[tensor->is_planar ? 1 : 3] = tensor->channels;
}

#endif
