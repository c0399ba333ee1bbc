/* The params of the skeletons that pick one sample of a window by its order. They take u8, u16 and
 * i32; f32 goes through them as ints that are in the same order. */
#ifndef LC_KERNELS_RANK_RANK_H
#define LC_KERNELS_RANK_RANK_H

#include "math/portable.h"

typedef enum { LC_RANK_LEAST, LC_RANK_MEDIAN, LC_RANK_GREATEST } lc_rank;

/* Which pixels of its rectangle a window has. A disk with two radii is an ellipse. */
typedef enum { LC_RECTANGLE, LC_DISK, LC_CROSS } lc_footprint;

/* Only `rank_strip` takes any footprint but a rectangle, and then neither radius is 0. */
typedef struct {
    int rank; /* an lc_rank */
    int x_radius, y_radius;
    int footprint; /* an lc_footprint */
} lc_rank_window;

#ifdef __cplusplus
#define LC_CONSTEXPR constexpr
#else
#define LC_CONSTEXPR
#endif

/* How far a window reaches to each side in the row that is dy from its centre. */
LC_INLINE LC_CONSTEXPR int lc_half_width(lc_rank_window window, int dy)
{
    long long rx = window.x_radius, ry = window.y_radius, dx = rx;
    if (window.footprint == LC_CROSS && dy != 0)
        return 0;
    while (window.footprint == LC_DISK && dx * dx * ry * ry > rx * rx * (ry * ry - dy * dy))
        dx--;
    return (int)dx;
}

/* The largest radius that `rank_strip` takes. */
#define LC_RANK_STRIP_RADIUS 15

#endif
