#ifndef LC_OPS_RESAMPLE_H
#define LC_OPS_RESAMPLE_H

#include "ops/axis.h"
#include "ops/sums.h"

/* The sums of a resize, with any filter but the nearest. */
lc_node *lc_resample_sums(lc_call *call, const lc_summand *summand, const lc_axis *across,
                          const lc_axis *down);

#endif
