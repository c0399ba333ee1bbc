/* Joint passes. Results of one size that are per-pixel work on something in common, such as the
 * channels of a picture or its even and odd rows, are made by one stage and stored by one pass. */
#ifndef LC_PLAN_JOINT_H
#define LC_PLAN_JOINT_H

#include "plan/region.h"

/* Looks for older results that can share the pass of `newest`, which is the next to be planned. If
 * there are any, returns true, with the request for them all and its grown region. */
bool lc_find_joint_pass(lc_task *newest, lc_region *region, lc_region_request *request);

#endif
