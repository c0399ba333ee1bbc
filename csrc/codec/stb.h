/* stb_image, made safe for cut-off data and for hosts that use it too. */
#ifndef LC_CODEC_STB_H
#define LC_CODEC_STB_H

#include "codec/format.h"

/* Decodes `file`, which is in the format called `title`, to the channels and type of `into`. */
lc_status lc_stb_decode(lc_span file, const char *title, const lc_pixels *into, lc_error *err);

#endif
