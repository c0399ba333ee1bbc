#ifndef LC_LOWER_DISTANCE_H
#define LC_LOWER_DISTANCE_H

#include "lower/lower.h"

/* The distance from each pixel to the nearest zero. Its node has no definition. */
extern const lc_transform lc_transform_distance;

#endif
