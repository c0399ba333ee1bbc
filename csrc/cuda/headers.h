/* The files of kernels/, built into the module so that generated source can include them. */
#ifndef LC_CUDA_HEADERS_H
#define LC_CUDA_HEADERS_H

#include <stdint.h>

extern const int lc_header_count;
extern const char *const lc_header_names[];
extern const char *const lc_header_texts[];

/* Continues the hash `seed` over `count` strings, such as lc_header_texts. */
uint64_t lc_hash_texts(uint64_t seed, const char *const *texts, int count);

#endif
