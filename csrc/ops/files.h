/* Image files, and the same bytes in memory. */
#ifndef LC_OPS_FILES_H
#define LC_OPS_FILES_H

#include "codec/codec.h"
#include "cuda/jpeg.h"
#include "ops/call.h"

enum { LC_OPT_ORIENT, LC_OPT_CHANNELS, LC_OPT_MAX_PIXELS, LC_OPT_CODEC };
enum { LC_CODEC_CPU, LC_CODEC_GPU };
extern const char *const lc_codec_names[];

#define LC_USUAL_MAX_PIXELS 0x1p28

/* clang-format off */
#define LC_HEADER_OPTIONS \
    {"orient", LC_BOOLEAN, "false ignores the EXIF orientation", .preset = true}, \
    {"channels", LC_WHOLE, "converts to grey (1), grey and alpha (2), RGB (3) or RGBA (4)", \
     .min = 1, .max = LC_MAX_CHANNELS}
#define LC_QUALITY_OPTION \
    {"quality", LC_WHOLE, "of JPEG and WebP; 90 if left out", .preset = 90, .min = 1, .max = 100}
#define LC_CODEC_OPTION \
    {"codec", LC_CHOICE, "\"gpu\" uses nvJPEG for JPEG, whose pixels differ a little", \
     .choices = lc_codec_names}
/* clang-format on */

/* The most bytes that a file with a picture of `max_pixels` may have. */
size_t lc_file_limit(const lc_engine *engine, double max_pixels);

/* lc_probe, refusing a picture of more than `max_pixels`. */
lc_status lc_probe_within(const uint8_t *data, size_t size, bool orient, double max_pixels,
                          lc_header *out, lc_error *err);

/* The shape of a picture before its orientation is undone, and the nodes that undo it. */
lc_shape lc_stored_shape(const lc_header *header);
lc_node *lc_upright(lc_call *call, lc_node *stored, int orientation);

/* The format that a path's extension names. */
lc_status lc_format_of_path(const char *path, const lc_format **out, lc_error *err);

/* The image as the format stores it, being computed: on its card if `jpeg`, which may be NULL, can
 * encode it there, and else on the host. */
lc_node *lc_encodable(lc_call *call, lc_node *image, const lc_format *format, const lc_jpeg *jpeg);

/* What loading the file at `path` would give, for a call with LC_HEADER_OPTIONS. */
lc_status lc_read_header(lc_call *call, const char *path, lc_header *out);

/* Leaves an image, encoded in the format of this name, in the scope's bytes. */
lc_status lc_encode_image(lc_call *call, lc_node *image, const char *format, int quality,
                          int codec);

#endif
