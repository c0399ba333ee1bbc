/* Finding CUDA's libraries where the toolkit, pip and conda put them. */
#ifndef LC_CUDA_LIBRARY_H
#define LC_CUDA_LIBRARY_H

#include <stdbool.h>

#include "base/error.h"

/* Tries to open the library at `path`, and returns whether it is usable. */
typedef bool lc_library_opener(const char *path, void *context);

/* Calls `try_open` with `name` alone, which searches the loader's own path, and then with each file
 * of that name in the usual places. Stops at the first that succeeds, and returns whether one
 * did. */
bool lc_library_find(const char *name, lc_library_opener *try_open, void *context);

/* Appends the list of those places to the message in `err`, which must end with the names that were
 * tried. Returns LC_ERR_DEVICE. */
lc_status lc_library_not_found(lc_error *err);

#endif
