/* Finding CUDA's libraries where the toolkit, pip and conda put them. */
#ifndef LC_CUDA_LIBRARY_H
#define LC_CUDA_LIBRARY_H

#include <stdbool.h>

#include "base/error.h"

typedef bool lc_library_trial(const char *path, void *context);

/* Offers `trial` the bare name, for the loader's own path, and then each file of that name in the
 * usual places, until it takes one. */
bool lc_library_find(const char *name, lc_library_trial *trial, void *context);

/* Adds those places to a message that ends with the names that were tried. */
lc_status lc_library_not_found(lc_error *err);

#endif
