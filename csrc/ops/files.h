/* Image files, and the same bytes in memory. */
#ifndef LC_OPS_FILES_H
#define LC_OPS_FILES_H

#include "codec/codec.h"
#include "ops/call.h"

enum { LC_OPT_ORIENT, LC_OPT_CHANNELS, LC_OPT_MAX_PIXELS };

/* clang-format off */
#define LC_HEADER_OPTIONS \
    {"orient", LC_BOOLEAN, "false ignores the EXIF orientation", .preset = true}, \
    {"channels", LC_WHOLE, "converts to grey (1), grey and alpha (2), RGB (3) or RGBA (4)", \
     .min = 1, .max = LC_MAX_CHANNELS}
#define LC_QUALITY_OPTION \
    {"quality", LC_WHOLE, "of JPEG and WebP; 90 if left out", .preset = 90, .min = 1, .max = 100}
/* clang-format on */

/* What loading the file at `path` would give, for a call with LC_HEADER_OPTIONS. */
lc_status lc_read_header(lc_call *call, const char *path, lc_header *out);

/* Leaves an image, encoded in the format of this name, in the scope's bytes. */
lc_status lc_encode_image(lc_call *call, lc_node *image, const char *format, int quality);

#endif
