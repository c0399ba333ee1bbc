/* What the skeletons for objects share. */
#ifndef LC_SKELETONS_OBJECTS_OBJECTS_H
#define LC_SKELETONS_OBJECTS_OBJECTS_H

#include "objects/forest.h"
#include "skeletons/parts.h"

/* The CPU's phases for a forest. The last is only for labels. */
extern const lc_cpu_skeleton lc_forest_on_cpu[4];

/* How many adjacent pixels of a stage a GPU thread takes at a time: a power of two, up to `most`.
 */
static inline int lc_pixels_of_stage(const lc_stage *stage, int most)
{
    lc_stage_cost cost = lc_cost_of(stage);
    int pixels = most;
    while (pixels > 1 && (pixels * cost.total > 64 || pixels * cost.instructions > 512))
        pixels /= 2;
    return pixels;
}

#endif
