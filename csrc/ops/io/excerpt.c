#include "ops/io/excerpt.h"

#include <sys/stat.h>

#include "codec/bmp.h"
#include "codec/format.h"
#include "codec/png/parts.h"

/* More than any format's `matches` looks at. */
enum { HEAD_SIZE = 4096 };

/* The path is examined first, since opening and closing a FIFO would disturb its writer. */
FILE *lc_open_large_file(const char *path, size_t least_size, const lc_format **format)
{
    struct stat info;
    if (stat(path, &info) || !S_ISREG(info.st_mode) || (size_t)info.st_size < least_size)
        return NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    uint8_t head[HEAD_SIZE];
    *format = lc_format_of_head((lc_span){head, fread(head, 1, sizeof head, file)});
    if (!ferror(file) && !fseeko(file, 0, SEEK_SET))
        return file;
    (void)fclose(file);
    return NULL;
}

/* `out` has room for `limit` bytes. False unless all `size` are added. */
static bool append(FILE *file, size_t size, size_t limit, lc_bytes *out)
{
    if (size > limit - out->size || fread(out->data + out->size, 1, size, file) < size)
        return false;
    out->size += size;
    return true;
}

/* A PNG's metadata may follow its pixels, so this takes every chunk but theirs. An empty chunk
 * marks where they were. */
static bool read_png(FILE *file, size_t limit, lc_bytes *out)
{
    enum { CHECKSUM_SIZE = LC_PNG_CHUNK_FRAME - LC_PNG_CHUNK_HEAD };
    bool is_marked = false, good = append(file, LC_PNG_SIGNATURE_SIZE, limit, out);
    while (good && append(file, LC_PNG_CHUNK_HEAD, limit, out)) {
        uint8_t *head = out->data + out->size - LC_PNG_CHUNK_HEAD;
        size_t size = lc_get_be(head, 4);
        if (!memcmp(head + 4, "IEND", 4))
            return true;
        if (memcmp(head + 4, "IDAT", 4) != 0 && memcmp(head + 4, "fdAT", 4) != 0) {
            good = append(file, size + CHECKSUM_SIZE, limit, out);
            continue;
        }
        lc_put_be(head, 4, 0);
        good = !fseeko(file, (off_t)size, SEEK_CUR) && append(file, CHECKSUM_SIZE, limit, out);
        if (good && is_marked)
            out->size -= LC_PNG_CHUNK_FRAME;
        is_marked = true;
    }
    return feof(file);
}

bool lc_read_excerpt(FILE *file, const lc_format *format, size_t limit, lc_bytes *out)
{
    bool starts_with_headers = !format || format == &lc_format_jpeg || format == &lc_format_bmp ||
                               format == &lc_format_tga || format == &lc_format_hdr ||
                               format == &lc_format_npy;
    *out = (lc_bytes){0};
    if (!(starts_with_headers || format == &lc_format_png) || fseeko(file, 0, SEEK_SET) ||
        !(out->data = malloc(limit)))
        return false;
    if (!starts_with_headers)
        return read_png(file, limit, out);
    return append(file, limit, limit, out) &&
           !(format == &lc_format_bmp && lc_bmp_may_hide_alpha((lc_span){out->data, out->size}));
}
