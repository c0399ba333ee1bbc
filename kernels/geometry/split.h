#ifndef LC_KERNELS_GEOMETRY_SPLIT_H
#define LC_KERNELS_GEOMETRY_SPLIT_H

#include "math/portable.h"

/* The params of `split`, which puts an image's even columns first and its odd ones after them. */
typedef struct {
    int evens; /* how many even columns there are */
} lc_split;

/* The input column that goes to column x of the result. */
LC_INLINE int lc_split_column(lc_split split, int x)
{
    return x < split.evens ? 2 * x : 2 * (x - split.evens) + 1;
}

#endif
