/* The transform whose pixels are those of its one input; only its attributes differ. It has no
 * definition, and no task of its own. Its input is never another alias. */
#ifndef LC_LOWER_ALIAS_H
#define LC_LOWER_ALIAS_H

#include "lower/lower.h"

extern const lc_transform lc_transform_alias;

static inline bool lc_is_lazy_alias(const lc_node *node)
{
    return node->kind == LC_TRANSFORM && node->transform == &lc_transform_alias;
}

/* The node that has this one's pixels, or will. */
static inline lc_node *lc_pixel_owner(lc_node *node)
{
    return lc_is_lazy_alias(node) ? node->inputs[0] : node;
}

#endif
