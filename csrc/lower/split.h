#ifndef LC_LOWER_SPLIT_H
#define LC_LOWER_SPLIT_H

#include "lower/lower.h"

/* The input's even columns, and then its odd ones. It has no definition. */
extern const lc_transform lc_transform_split;

#endif
