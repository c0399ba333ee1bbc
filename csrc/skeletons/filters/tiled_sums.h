#ifndef LC_SKELETONS_FILTERS_TILED_SUMS_H
#define LC_SKELETONS_FILTERS_TILED_SUMS_H

#include "plan/skeleton.h"

/* The largest radius for which `tiled_sums` is worth using. */
int lc_tiled_sums_radius(const lc_limits *limits, int channels);

#endif
