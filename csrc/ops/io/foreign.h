/* Images to and from "foreign" memory: memory that belongs to the program which embeds lucida. The
 * Lua functions that take an address, and the functions of lucida.h, all come here. */
#ifndef LC_OPS_IO_FOREIGN_H
#define LC_OPS_IO_FOREIGN_H

#include "ops/call.h"

/* Where some foreign pixels are. */
typedef struct {
    lc_shape shape;
    uintptr_t address;
    size_t pitch;       /* 0 for packed rows */
    const char *device; /* NULL for the CPU */
    /* A CUDA stream that lucida's reads and writes of the memory are ordered with; or NULL. */
    void *stream;
} lc_foreign;

/* A stored node that reads the memory in place, without a copy. The caller may then set `release`
 * in the node's `borrowed`, to learn when the memory is no longer needed. */
lc_node *lc_borrow(lc_call *call, const lc_foreign *memory);

/* A node on the current device with a copy of the memory. */
lc_node *lc_copy_in(lc_call *call, const lc_foreign *memory);

/* Writes a node's rows into `size` bytes of memory that has the node's shape, and leaves the gaps
 * between rows alone. Waits until they are written, unless the memory has a stream. */
lc_status lc_copy_out(lc_call *call, lc_node *node, const lc_foreign *memory, size_t size);

#endif
