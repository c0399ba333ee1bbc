/* What `encode` and `lc.batch` share with `save`. */
#ifndef LC_OPS_IO_SAVE_H
#define LC_OPS_IO_SAVE_H

#include "ops/io/encoding.h"
#include "ops/io/files.h"

/* clang-format off */
#define LC_QUALITY_OPTION \
    {"quality", LC_WHOLE, "of JPEG and WebP; 90 if left out", .preset = 90, .min = 1, .max = 100}
/* clang-format on */

/* Encodes an image into the scope's bytes. `codec` is LC_CODEC_CPU or LC_CODEC_GPU. */
lc_status lc_encode_image(lc_call *call, lc_node *image, const lc_format *format, int quality,
                          int codec);

#endif
