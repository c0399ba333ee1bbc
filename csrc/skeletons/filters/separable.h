#ifndef LC_SKELETONS_FILTERS_SEPARABLE_H
#define LC_SKELETONS_FILTERS_SEPARABLE_H

#include "plan/skeleton.h"

extern const lc_skeleton lc_skeleton_separable; /* a blur of middle radius, a tile at a time */

/* The largest radius for which it is worth using. */
int lc_separable_radius(const lc_limits *limits, int channels);

#endif
