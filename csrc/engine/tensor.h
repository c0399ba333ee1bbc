/* Filling a tensor, and reading it back. */
#ifndef LC_ENGINE_TENSOR_H
#define LC_ENGINE_TENSOR_H

#include "engine/engine.h"
#include "graph/node.h"

/* Queues the work that writes each of `nodes` into its place in a tensor on their device. Lazy
 * nodes stay lazy. */
lc_status lc_tensor_fill(lc_engine *engine, const lc_tensor *tensor, lc_node *const *nodes,
                         lc_error *err);

/* Waits for the tensor, and copies `size` of its bytes from `offset` on. */
lc_status lc_tensor_read(lc_device *device, const lc_tensor *tensor, size_t offset, size_t size,
                         uint8_t *into, lc_error *err);

#endif
