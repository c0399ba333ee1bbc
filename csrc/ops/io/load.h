/* What `info` shares with `load` and `decode`. */
#ifndef LC_OPS_IO_LOAD_H
#define LC_OPS_IO_LOAD_H

#include "codec/codec.h"
#include "ops/call.h"

/* The options that decide a loaded image's shape. They come first in a signature's list. */
enum { LC_OPT_ORIENT, LC_OPT_CHANNELS };
extern const char lc_orient_option_name[];

/* clang-format off */
#define LC_HEADER_OPTIONS \
    [LC_OPT_ORIENT] = {lc_orient_option_name, LC_BOOLEAN, "false ignores the EXIF orientation", \
                       .preset = true}, \
    [LC_OPT_CHANNELS] = {"channels", LC_WHOLE, \
                         "converts to grey (1), grey and alpha (2), RGB (3) or RGBA (4)", \
                         .min = 1, .max = LC_MAX_CHANNELS}
/* clang-format on */

/* The format and shape that loading the file at `path` would give. The call's signature must have
 * LC_HEADER_OPTIONS. */
lc_status lc_read_header(lc_call *call, const char *path, lc_header *out);

#endif
