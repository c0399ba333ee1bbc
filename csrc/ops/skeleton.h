/* Writing an operation that needs a skeleton. */
#ifndef LC_OPS_SKELETON_H
#define LC_OPS_SKELETON_H

#include "ops/point.h"

extern const char *const lc_border_names[];

/* clang-format off */
#define LC_BORDER_OPTION(usual) \
    {"border", LC_CHOICE | LC_PIXEL | LC_ANY_REAL, \
     "what lies outside the image: a rule, a number or a pixel; " usual " if left out", \
     .choices = lc_border_names}
/* clang-format on */

/* The border that an LC_BORDER_OPTION asks for around `image`; `usual` if it was left out, which
 * for LC_CONSTANT is 0. */
lc_status lc_read_border(lc_call *call, const lc_arg *option, const lc_node *image,
                         lc_border_mode usual, lc_border *out);

/* A skeleton's node over inputs[0], with the others as its tables. Takes NULL as a failure. */
lc_node *lc_skeleton_node(lc_call *call, const lc_skeleton *skeleton, lc_shape shape,
                          lc_node *const *inputs, int input_count);

/* Marks a point node as the end of an operation on a skeleton: see lc_node's `clings`. */
lc_node *lc_cling(lc_node *node);

/* Zeroed room for a skeleton's table of 32-bit words. Its `node` is allocated first, on the input's
 * device, so that a table past memory_limit is refused before it is worked out. */
void *lc_table_begin(lc_call *call, const lc_node *input, size_t words, lc_node **node);
/* The node, holding the filled table. */
lc_node *lc_table_end(lc_call *call, lc_node *node, void *table);

#endif
