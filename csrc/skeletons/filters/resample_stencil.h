/* A pass of two steps, `resample` and then `stencil`: see kernels/filters/resample_stencil.cuh. */
#ifndef LC_SKELETONS_FILTERS_RESAMPLE_STENCIL_H
#define LC_SKELETONS_FILTERS_RESAMPLE_STENCIL_H

#include "skeletons/parts.h"

/* The stencil reaches no further than into the next group of the resize. */
#define LC_RADIUS_AFTER_RESAMPLE 4

static inline bool lc_starts_with_resample(const lc_pass *pass)
{
    return pass->steps[0].task->skeleton == &lc_skeleton_resample;
}

/* Whether the kernel can run the pass, and is likely to be faster than two passes. */
bool lc_resample_stencil_pays(const lc_pass *pass);

/* Completes a config that already has the stencil's settings. */
lc_status lc_configure_resample_stencil(const lc_pass *pass, const lc_card *card, lc_config *config,
                                        lc_error *err);

#endif
