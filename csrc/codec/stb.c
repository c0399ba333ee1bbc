#include "codec/stb.h"

#include <limits.h>

#include <stb/stb_image.h>

/* From memory, stb_image pads cut-off data with zeros and says nothing. Through callbacks we see
 * it ask for bytes that are not there. */
typedef struct {
    lc_span rest;
    const char *buffer; /* stb_image's own, which its first read fills: it may be left short */
    bool cut;
} source;

static void on_skip(void *user, int count)
{
    source *s = user;
    size_t size = LC_MIN((size_t)count, s->rest.size);
    s->rest = (lc_span){s->rest.data + size, s->rest.size - size};
}

static int on_read(void *user, char *to, int wanted)
{
    source *s = user;
    if (!s->buffer)
        s->buffer = to;
    int count = (int)LC_MIN((size_t)wanted, s->rest.size);
    if (count < wanted && (!count || to != s->buffer)) {
        s->cut = true;
        memset(to, UINT8_MAX, wanted); /* zeros would be HDR runs of no pixels, for ever */
        return wanted;
    }
    memcpy(to, s->rest.data, count);
    on_skip(s, count);
    return count;
}

static int on_eof(void *user)
{
    return !((source *)user)->rest.size;
}

/* The host may have told the shared library to flip what it loads. That setting cannot be read, or
 * changed without changing it for the host, so see what becomes of a TGA of black above white. */
static lc_status is_flipping(bool *out, lc_error *err)
{
    static const uint8_t tga[] = {[2] = 3, [12] = 1, [14] = 2, [16] = 8, 0x20, 0, UINT8_MAX};
    int width, height;
    uint8_t *pixels = stbi_load_from_memory(tga, sizeof tga, &width, &height, NULL, 1);
    if (!pixels)
        return lc_fail_memory(err);
    *out = pixels[0];
    stbi_image_free(pixels);
    return LC_OK;
}

lc_status lc_stb_decode(lc_span file, const char *title, const lc_pixels *into, lc_error *err)
{
    static const stbi_io_callbacks io = {on_read, on_skip, on_eof};
    lc_shape shape = into->shape;
    if (lc_packed_size(shape) > INT_MAX)
        return lc_fail(err, LC_ERR_DATA, "a %s picture of %dx%d is too large: the limit is 2 GiB",
                       title, shape.width, shape.height);
    bool flipping;
    LC_TRY(is_flipping(&flipping, err));

    source s = {.rest = file};
    int width, height, channels;
    void *data =
        shape.type == LC_F32
            ? (void *)stbi_loadf_from_callbacks(&io, &s, &width, &height, &channels, shape.channels)
            : stbi_load_from_callbacks(&io, &s, &width, &height, &channels, shape.channels);
    lc_status status = LC_OK;
    if (s.cut)
        status = lc_fail_cut(err, title);
    else if (!data || width != shape.width || height != shape.height)
        status = lc_fail_damaged(err, title, "its pixels cannot be decoded");
    else
        lc_turn(&(lc_pixels){shape, data, lc_row_size(shape)}, flipping ? 4 : 1, into);
    stbi_image_free(data);
    return status;
}
