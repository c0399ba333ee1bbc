#ifndef LC_PLAN_TARGET_H
#define LC_PLAN_TARGET_H

#include <stddef.h>

#include "stage/layout.h"

/* The bytes from the start of a target's first row to the end of its last. */
static inline size_t lc_target_size(const lc_target *target)
{
    return (target->height - 1) * target->pitch + target->end;
}

#endif
