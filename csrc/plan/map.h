/* Index maps: see lc_map in kernels/stage/layout.h. */
#ifndef LC_PLAN_MAP_H
#define LC_PLAN_MAP_H

#include <stdbool.h>

#include "stage/layout.h"

#define LC_IDENTITY ((lc_map){.dx = 1, .dy = 1})

/* The map that does `first` and then `second`, for rows 0 to height - 1. False if both jump, which
 * one map cannot express. */
bool lc_map_compose(lc_map first, lc_map second, int height, lc_map *out);

#endif
