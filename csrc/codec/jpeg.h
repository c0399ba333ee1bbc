/* What the JPEG encoders of the CPU and of the GPU must agree on. */
#ifndef LC_CODEC_JPEG_H
#define LC_CODEC_JPEG_H

/* Up to this quality colour is stored at half the size each way; above it, in full. */
#define LC_MAX_SUBSAMPLED_QUALITY 90

#endif
