/* Reading memory that is borrowed from the host program. The CPU's passes read it in place. A GPU's
 * kernels need aligned rows and LC_SLACK around the image, so they read a copy that is made on the
 * card for each plan. */
#ifndef LC_ENGINE_BORROWED_H
#define LC_ENGINE_BORROWED_H

#include "graph/node.h"

/* Starts copying a borrowed node on a GPU to `address`, with rows lc_pitch apart. */
lc_status lc_copy_borrowed(lc_node *node, uintptr_t address, lc_error *err);

#endif
