/* What the files of the `resample` skeleton share. Its table_source is two lc_axis:
 * across, and down. */
#ifndef LC_SKELETONS_GEOMETRY_RESAMPLE_H
#define LC_SKELETONS_GEOMETRY_RESAMPLE_H

#include "geometry/resample.h"
#include "skeletons/parts.h"

size_t lc_resample_measure(lc_task *task, const lc_limits *limits);
void lc_resample_recipe(const lc_task *task, lc_table_recipe *recipe);

/* The most shared memory, static and dynamic, that a block needs with the task's params. */
int lc_resample_most_shared(const lc_task *task);

extern const lc_cpu_skeleton lc_cpu_resample;

#endif
