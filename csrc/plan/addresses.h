/* Where a pass's pixels are, in the structs of kernels/stage/layout.h. For the back ends, once the
 * tasks have their memory. */
#ifndef LC_PLAN_ADDRESSES_H
#define LC_PLAN_ADDRESSES_H

#include "plan/pass.h"

lc_source lc_load_source(const lc_load *load);

/* Where `after` is stored. */
lc_target lc_pass_target(const lc_pass *pass);
lc_target lc_whole_target(const lc_task *image); /* of a task that is not cropped */

/* The bytes from the start of a target's first row to the end of its last. */
static inline size_t lc_target_size(const lc_target *target)
{
    return (target->height - 1) * target->pitch + target->end;
}

lc_step_args lc_step_arguments(const lc_step *step);

#endif
