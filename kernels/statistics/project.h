/* Collapsing an axis. The axis is cut into parts. The first phase leaves a double for each part of
 * each line and channel in a workspace, and the second combines a line's parts in order.
 *
 * Both back ends must round sums alike, so the order within a part is fixed too:
 *
 *     along x   Runs of LC_PROJECT_RUN pixels are dealt in turn to 32 lanes, each of which adds its
 *               own in order. Then neighbouring lanes are added, then pairs, and so on.
 *     along y   Rows are dealt in turn to LC_PROJECT_WARPS totals, which are then added in order.
 *
 * Only f32 needs that: the parts are so short that sums of integers are exact, and those of a lane
 * fit in a float for u8 and u16. */
#ifndef LC_KERNELS_STATISTICS_PROJECT_H
#define LC_KERNELS_STATISTICS_PROJECT_H

#include "math/arith.h"

#define LC_PROJECT_RUN 4
#define LC_PROJECT_WARPS 16
#define LC_PART_LENGTH(axis) ((axis) == 0 ? 8192 : 512)

typedef enum { LC_SUM, LC_MEAN, LC_LEAST, LC_GREATEST } lc_projection;

/* The params of `project`. */
typedef struct {
    int axis; /* that collapses: 0 for x, 1 for y */
    int how;  /* an lc_projection */
} lc_project;

/* The total of no samples. The least and the greatest ignore NaN. */
LC_INLINE float lc_empty_total(int how)
{
    return how < LC_LEAST ? 0 : LC_NAN;
}

LC_INLINE double lc_combine(int how, double a, double b)
{
    return how < LC_LEAST ? a + b : (how == LC_LEAST ? a < b : a > b) || b != b ? a : b;
}

/* The total of a line's `parts`, which lie `stride` apart. */
LC_INLINE double lc_combine_parts(int how, const double *totals, int parts,
                                  unsigned long long stride)
{
    double total = lc_empty_total(how);
#ifdef __CUDACC__
#pragma unroll 16
#endif
    for (int i = 0; i < parts; i++)
        total = lc_combine(how, total, totals[i * stride]);
    return total;
}

/* The result for a line of `length` pixels. -0 becomes 0, so it does not matter which was first. */
LC_INLINE double lc_finish_line(int how, double total, int length)
{
    return (how == LC_MEAN ? total / length : total) + 0.0;
}

#endif
