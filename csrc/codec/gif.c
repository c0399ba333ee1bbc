/* The first frame of a GIF. stb_image exchanges the background's red and blue, and hides missing
 * pixels under it, so it only unpacks the frame's indices and the colours are looked up here. */
#include "codec/stb.h"

enum { AT_WIDTH = 6, AT_HEIGHT = 8, AT_FLAGS = 10, AT_BACKGROUND, SCREEN_SIZE = 13 };
enum {
    FRAME_LEFT = 1,
    FRAME_TOP = 3,
    FRAME_WIDTH = 5,
    FRAME_HEIGHT = 7,
    FRAME_FLAGS = 9,
    FRAME_SIZE
};
enum { HAS_PALETTE = 0x80, INTERLACED = 0x40, PALETTE_BITS = 7, COLOURS = 256, OPAQUE = -1 };

typedef struct {
    int left, top, width, height;
    bool interlaced;
    int transparent; /* an index, or OPAQUE */
    lc_span global, palette;
    size_t start; /* of the compressed indices */
} frame;

static bool matches(lc_span file)
{
    return LC_SPAN_IS(file, 0, "GIF87a") || LC_SPAN_IS(file, 0, "GIF89a");
}

/* The offset after a chain of counted blocks; past the file's size if the chain is cut. */
static size_t skip_blocks(lc_span file, size_t at)
{
    while (at < file.size && file.data[at])
        at += 1 + file.data[at];
    return at + 1;
}

static lc_status read_palette(lc_span file, size_t at, int flags, lc_span *out, lc_error *err)
{
    *out = (lc_span){file.data + at, flags & HAS_PALETTE ? 6 << (flags & PALETTE_BITS) : 0};
    return lc_span_has(file, at, out->size) ? LC_OK : lc_fail_cut(err, "GIF");
}

static lc_status find_frame(lc_span file, frame *f, lc_error *err)
{
    if (file.size < SCREEN_SIZE)
        return lc_fail_cut(err, "GIF");
    LC_TRY(read_palette(file, SCREEN_SIZE, file.data[AT_FLAGS], &f->global, err));
    size_t at = SCREEN_SIZE + f->global.size;
    for (f->transparent = OPAQUE; LC_SPAN_IS(file, at, "!"); at = skip_blocks(file, at + 2))
        if (LC_SPAN_IS(file, at, "!\xf9\x04") && lc_span_has(file, at, 7)) /* graphic control */
            f->transparent = file.data[at + 3] & 1 ? file.data[at + 6] : OPAQUE;
    if (!lc_span_has(file, at, FRAME_SIZE))
        return lc_fail_cut(err, "GIF");
    const uint8_t *head = file.data + at;
    f->left = (int)lc_get_le(head + FRAME_LEFT, 2);
    f->top = (int)lc_get_le(head + FRAME_TOP, 2);
    f->width = (int)lc_get_le(head + FRAME_WIDTH, 2);
    f->height = (int)lc_get_le(head + FRAME_HEIGHT, 2);
    f->interlaced = head[FRAME_FLAGS] & INTERLACED;
    if (*head != ',' || !f->width || !f->height)
        return lc_fail_damaged(err, "GIF", "it has no first frame");
    LC_TRY(read_palette(file, at + FRAME_SIZE, head[FRAME_FLAGS], &f->palette, err));
    f->start = at + FRAME_SIZE + f->palette.size;
    if (!f->palette.size)
        f->palette = f->global;
    return f->palette.size ? LC_OK : lc_fail_damaged(err, "GIF", "it has no palette");
}

/* A screen too small for its frame grows to hold it. */
static lc_status probe(lc_span file, lc_header *out, lc_error *err)
{
    frame f;
    LC_TRY(find_frame(file, &f, err));
    int64_t width = lc_get_le(file.data + AT_WIDTH, 2),
            height = lc_get_le(file.data + AT_HEIGHT, 2);
    return lc_header_set(out, LC_MAX(width, f.left + f.width), LC_MAX(height, f.top + f.height),
                         f.transparent == OPAQUE ? 3 : 4, LC_U8, err);
}

/* Makes a GIF of the frame alone, in which each index is its own grey. */
static lc_status isolate(lc_span file, const frame *f, lc_bytes *out, lc_error *err)
{
    size_t end = skip_blocks(file, f->start + 1);
    if (end > file.size)
        return lc_fail_cut(err, "GIF");
    LC_TRY(lc_bytes_allocate(out, SCREEN_SIZE + 3 * COLOURS + FRAME_SIZE + end - f->start, err));
    uint8_t *screen = out->data, *head = screen + SCREEN_SIZE + 3 * COLOURS;
    memcpy(screen, file.data, AT_WIDTH);
    lc_put_le(screen + AT_WIDTH, 2, f->width);
    lc_put_le(screen + AT_HEIGHT, 2, f->height);
    screen[AT_FLAGS] = HAS_PALETTE | PALETTE_BITS;
    for (int i = 0; i < 3 * COLOURS; i++)
        screen[SCREEN_SIZE + i] = i / 3;
    *head = ',';
    memcpy(head + FRAME_WIDTH, screen + AT_WIDTH, 4);
    head[FRAME_FLAGS] = f->interlaced ? INTERLACED : 0;
    memcpy(head + FRAME_SIZE, file.data + f->start, end - f->start);
    return LC_OK;
}

/* Black past the palette's end. */
static void put_colour(uint8_t *to, int channels, lc_span palette, int index)
{
    for (int c = 0; c < 3; c++)
        to[c] = (size_t)3 * index < palette.size ? palette.data[3 * index + c] : 0;
    if (channels == 4)
        to[3] = UINT8_MAX;
}

/* `indices` has an index and an alpha for each pixel, and that alpha is 0 where none was coded. */
static lc_status paint(const frame *f, const lc_pixels *indices, int background,
                       const lc_pixels *into, lc_error *err)
{
    int channels = into->shape.channels;
    for (int y = 0; y < into->shape.height; y++) {
        memset(lc_row(into, y), 0, lc_row_size(into->shape));
        for (int x = 0; f->transparent == OPAQUE && x < into->shape.width; x++)
            put_colour(lc_row(into, y) + x * channels, channels, f->global, background);
    }
    for (int y = 0; y < f->height; y++) {
        const uint8_t *from = lc_row(indices, y);
        uint8_t *to = lc_row(into, f->top + y) + f->left * channels;
        for (int x = 0; x < f->width; x++, from += 2, to += channels) {
            if (!from[1])
                return lc_fail_cut(err, "GIF");
            if (from[0] != f->transparent)
                put_colour(to, channels, f->palette, from[0]);
        }
    }
    return LC_OK;
}

static lc_status decode(lc_span file, const lc_pixels *into, lc_error *err)
{
    frame f;
    lc_bytes alone = {0};
    LC_TRY(find_frame(file, &f, err));
    LC_TRY(isolate(file, &f, &alone, err));
    lc_shape shape = {f.width, f.height, 2, LC_U8};
    lc_pixels indices = {shape, malloc(lc_packed_size(shape)), lc_row_size(shape)};
    lc_status status = indices.data
                           ? lc_stb_decode((lc_span){alone.data, alone.size}, "GIF", &indices, err)
                           : lc_fail_memory(err);
    if (status == LC_OK)
        status = paint(&f, &indices, file.data[AT_BACKGROUND], into, err);
    free(indices.data);
    lc_bytes_clear(&alone);
    return status;
}

const lc_format lc_format_gif = {
    .name = "gif", .matches = matches, .probe = probe, .decode = decode};
