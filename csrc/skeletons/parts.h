/* The headers that every skeleton's file needs. */
#ifndef LC_SKELETONS_PARTS_H
#define LC_SKELETONS_PARTS_H

#include "cpu/job.h"
#include "cuda/config.h"
#include "cuda/cost.h"
#include "skeletons/list.h"

/* The launch of a kernel in which a thread takes a few adjacent pixels of one row. */
lc_status lc_configure_point(const lc_pass *pass, const lc_card *card, lc_config *config,
                             lc_error *err);

#endif
