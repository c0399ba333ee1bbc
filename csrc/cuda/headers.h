/* The files of kernels/, built into the module so that generated source can include them. */
#ifndef LC_CUDA_HEADERS_H
#define LC_CUDA_HEADERS_H

extern const int lc_header_count;
extern const char *const lc_header_names[];
extern const char *const lc_header_texts[];

#endif
