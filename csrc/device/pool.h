/* A caching allocator for a device's memory. Blocks that are given back stay idle until the next
 * request of their size, because a fresh one costs a GPU a synchronisation, and the CPU a page
 * fault for each page. A device does its work in order, so a block may be reused while work that
 * reads it is still queued. */
#ifndef LC_DEVICE_POOL_H
#define LC_DEVICE_POOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct lc_device lc_device;

typedef struct lc_block {
    lc_device *device;
    uintptr_t address;
    size_t size, capacity; /* as asked for, and as allocated */
    struct lc_block *next;
} lc_block;

/* There are eight capacities between one power of two and the next. */
#define LC_SIZE_CLASSES (8 * 48)

typedef struct {
    lc_block *idle[LC_SIZE_CLASSES];
    size_t used_bytes, idle_bytes, peak_bytes;
} lc_pool;

/* A request past memory_limit or the device's memory is refused before anything is allocated. */
lc_status lc_pool_take(lc_device *device, size_t size, lc_block **out, lc_error *err);

/* Gives a block back to its pool; NULL is harmless. */
void lc_pool_give(lc_block *block);

/* A block that is held only as a cache can be left out of bytes_live, and so of memory_limit, until
 * it is needed again. Recounting it is refused if it would pass the limit. */
void lc_pool_uncount(lc_block *block);
lc_status lc_pool_recount(lc_block *block, lc_error *err);
void lc_pool_give_uncounted(lc_block *block);

/* Returns all idle blocks to the system. */
void lc_pool_trim(lc_device *device);

#endif
