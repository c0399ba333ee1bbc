/* The generator: prints a pass's stages as CUDA C++ around one of the hand-written kernels. */
#ifndef LC_CUDA_PRINT_H
#define LC_CUDA_PRINT_H

#include "cuda/key.h"

/* If a stage has curves, the source also has this kernel. One block, with a thread for each level,
 * fills their tables. */
#define LC_CURVE_KERNEL "lucida_fill_curves"

/* The caller frees the text; NULL if out of memory. */
char *lc_print_kernel(const lc_kernel_key *key);

#endif
