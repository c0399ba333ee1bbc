/* Finding the orientation in an EXIF block. */
#include "codec/format.h"

enum { TAG_ORIENTATION = 274, TYPE_SHORT = 3, TYPE_LONG = 4, ENTRY_SIZE = 12 };

/* EXIF is laid out as a TIFF file, and the orientation is an entry of its first directory:
 *
 *     header      | "II" or "MM", for the byte order | 42 (2 bytes) | the directory's offset (4) |
 *     directory   | the number of entries (2) | entries ... |
 *     entry       | tag (2) | type (2) | count (4) | value (4) | */
int lc_exif_orientation(lc_span exif)
{
    if (LC_SPAN_IS(exif, 0, "Exif\0\0"))
        exif = (lc_span){exif.data + 6, exif.size - 6};
    bool big = LC_SPAN_IS(exif, 0, "MM\0*");
    if (exif.size < 8 || !(big || LC_SPAN_IS(exif, 0, "II*\0")))
        return 1;
    uint32_t (*get)(const uint8_t *, int) = big ? lc_get_be : lc_get_le;
    uint64_t at = get(exif.data + 4, 4);
    if (!lc_span_has(exif, at, 2))
        return 1;
    uint32_t left = get(exif.data + at, 2);
    for (at += 2; left && lc_span_has(exif, at, ENTRY_SIZE); left--, at += ENTRY_SIZE) {
        const uint8_t *entry = exif.data + at;
        uint32_t type = get(entry + 2, 2);
        if (get(entry, 2) != TAG_ORIENTATION || (type != TYPE_SHORT && type != TYPE_LONG))
            continue;
        uint32_t value = get(entry + 8, type == TYPE_SHORT ? 2 : 4);
        return value >= 1 && value <= 8 ? (int)value : 1;
    }
    return 1;
}
