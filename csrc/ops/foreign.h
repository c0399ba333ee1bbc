/* Images in and out of memory that is a host's. Scripts' pointers and lucida.h both end here. */
#ifndef LC_OPS_FOREIGN_H
#define LC_OPS_FOREIGN_H

#include "ops/call.h"

typedef struct {
    lc_shape shape;
    uintptr_t address;
    size_t pitch;       /* 0 for packed rows */
    const char *device; /* NULL for the CPU */
    void *stream;       /* NULL for none */
} lc_foreign;

/* A stored node that stands for the memory; the caller may then give its loan a `release`. */
lc_node *lc_borrow(lc_call *call, const lc_foreign *memory);

/* A node on the current device with a copy of the memory. */
lc_node *lc_copy_in(lc_call *call, const lc_foreign *memory);

/* The node itself, computed; or, if it is borrowed, a copy of it as it is now. */
lc_node *lc_own(lc_call *call, lc_node *node);

/* Writes a node's rows, and not the gaps between them, into `size` bytes of memory of its shape.
 * Waits, unless the memory has a stream. */
lc_status lc_copy_out(lc_call *call, lc_node *node, const lc_foreign *memory, size_t size);

#endif
