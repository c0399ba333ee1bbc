/* The generator: prints a pass's stages as CUDA C++ around one of the hand-written kernels. */
#ifndef LC_CUDA_PRINT_H
#define LC_CUDA_PRINT_H

#include "cuda/key.h"

/* The caller frees the text; NULL if out of memory. */
char *lc_print_kernel(const lc_kernel_key *key);

#endif
