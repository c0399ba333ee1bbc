/* The headers that every skeleton's file needs. */
#ifndef LC_SKELETONS_PARTS_H
#define LC_SKELETONS_PARTS_H

#include "cpu/job.h"
#include "cuda/config.h"
#include "cuda/cost.h"
#include "skeletons/list.h"

/* The launch of a kernel in which a thread makes a few adjacent pixels of one row. If the pass has
 * a step, the thread loads `spread` times as many pixels of its input. */
void lc_configure_runs(const lc_pass *pass, int spread, lc_config *config);

#endif
