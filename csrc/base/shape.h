/* What an image is made of, and a plain view of one in host memory. */
#ifndef LC_BASE_SHAPE_H
#define LC_BASE_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#define LC_MAX_SIDE (1 << 24)
#define LC_MAX_CHANNELS 4

#define LC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define LC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LC_DIV_UP(a, b) (((a) + (b)-1) / (b))
#define LC_ROUND_UP(a, b) (LC_DIV_UP(a, b) * (b))

typedef enum { LC_U8, LC_U16, LC_I32, LC_F32 } lc_type;

/* Indexed by lc_type; ends with NULL. */
extern const char *const lc_type_names[];

typedef struct {
    int width, height, channels;
    lc_type type;
} lc_shape;

/* Interleaved samples in native byte order. Row y starts at data + y * pitch. Owns nothing. */
typedef struct {
    lc_shape shape;
    uint8_t *data;
    size_t pitch;
} lc_pixels;

static inline int lc_type_size(lc_type type)
{
    return type == LC_U8 ? 1 : type == LC_U16 ? 2 : 4;
}

/* The white of data that was given in this type, not computed from another. */
static inline double lc_type_white(lc_type type)
{
    return type == LC_U8 ? UINT8_MAX : type == LC_U16 ? UINT16_MAX : type == LC_I32 ? INT32_MAX : 1;
}

static inline int lc_pixel_size(lc_shape shape)
{
    return shape.channels * lc_type_size(shape.type);
}

static inline size_t lc_row_size(lc_shape shape)
{
    return (size_t)shape.width * lc_pixel_size(shape);
}

/* Bytes with rows packed: at most 2^52. */
static inline size_t lc_packed_size(lc_shape shape)
{
    return lc_row_size(shape) * shape.height;
}

static inline uint8_t *lc_row(const lc_pixels *pixels, int y)
{
    return pixels->data + (size_t)y * pixels->pitch;
}

/* Sample `index` of a row. Every type's values are exact in a double. */
double lc_sample_get(const void *row, lc_type type, size_t index);

/* Stores lc_fit(value, type) as sample `index` of a row. */
void lc_sample_set(void *row, lc_type type, size_t index, double value);

/* The value of `type` nearest to `value`: ties go to even, integers saturate and take NaN as 0. */
double lc_fit(double value, lc_type type);

#endif
