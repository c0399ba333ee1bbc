#include "device/pool.h"

#include <stdlib.h>

#include "device/device.h"

/* A pool may grow to twice the most that was ever in use, or to this if it is more. */
#define POOL_FLOOR ((size_t)256 << 20)

/* The index of the list that holds blocks for this size, and their capacity: the size rounded up to
 * four significant bits, and to at least 256 bytes. */
static int size_class(size_t size, size_t *capacity)
{
    int shift = 8;
    while ((size - 1) >> shift >= 16)
        shift++;
    size_t units = ((size - 1) >> shift) + 1;
    *capacity = units << shift;
    return (shift - 8) * 8 + (int)units - 1;
}

/* Releases idle blocks, largest first, until at most `keep` bytes are idle. */
static void shrink(lc_device *device, size_t keep)
{
    lc_pool *pool = &device->pool;
    for (int i = LC_SIZE_CLASSES - 1; i >= 0 && pool->idle_bytes > keep; i--) {
        while (pool->idle[i] && pool->idle_bytes > keep) {
            lc_block *block = pool->idle[i];
            pool->idle[i] = block->next;
            pool->idle_bytes -= block->capacity;
            device->backend->release(device, block->address, block->capacity);
            free(block);
        }
    }
}

void lc_pool_trim(lc_device *device)
{
    shrink(device, 0);
    device->pool.peak_bytes = device->pool.used_bytes;
}

lc_status lc_check_memory_limit(const lc_counters *counters, size_t size, lc_error *err)
{
    if (counters->bytes_live + size <= counters->memory_limit)
        return LC_OK;
    return lc_fail(err, LC_ERR_MEMORY,
                   "out of memory: %zu bytes on top of the %zu in use would pass the "
                   "memory_limit of %zu",
                   size, counters->bytes_live, counters->memory_limit);
}

static void count(const lc_block *block)
{
    lc_counters *counters = block->device->counters;
    counters->bytes_live += block->size;
    counters->bytes_peak = LC_MAX(counters->bytes_peak, counters->bytes_live);
}

void lc_pool_uncount(lc_block *block)
{
    block->device->counters->bytes_live -= block->size;
}

lc_status lc_pool_recount(lc_block *block, lc_error *err)
{
    LC_TRY(lc_check_memory_limit(block->device->counters, block->size, err));
    count(block);
    return LC_OK;
}

static lc_status check_room(const lc_device *device, size_t size, lc_error *err)
{
    LC_TRY(lc_check_memory_limit(device->counters, size, err));
    if (device->pool.used_bytes + size > device->memory)
        return lc_fail(err, LC_ERR_MEMORY,
                       "out of memory: %zu bytes on top of the %zu in use do not fit in the %zu "
                       "that %s has",
                       size, device->pool.used_bytes, device->memory, device->id);
    return LC_OK;
}

static lc_status allocate(lc_device *device, size_t capacity, lc_block **out, lc_error *err)
{
    const lc_pool *pool = &device->pool;
    size_t needed = pool->used_bytes + capacity;
    size_t allowed = LC_MAX(POOL_FLOOR, 2 * LC_MAX(pool->peak_bytes, needed));
    allowed = LC_MIN(allowed, LC_MIN(device->counters->memory_limit, device->memory / 2));
    shrink(device, allowed > needed ? allowed - needed : 0);

    lc_block *block = malloc(sizeof *block);
    if (!block)
        return lc_fail_memory(err);
    *block = (lc_block){.device = device, .capacity = capacity};
    lc_status status = device->backend->allocate(device, capacity, &block->address, err);
    if (status != LC_OK) {
        free(block);
        return status;
    }
    *out = block;
    return LC_OK;
}

lc_status lc_pool_take(lc_device *device, size_t size, lc_block **out, lc_error *err)
{
    LC_TRY(check_room(device, size, err));
    lc_pool *pool = &device->pool;
    size_t capacity;
    lc_block **idle = &pool->idle[size_class(size, &capacity)], *block = *idle;
    if (block) {
        *idle = block->next;
        pool->idle_bytes -= capacity;
    } else {
        LC_TRY(allocate(device, capacity, &block, err));
    }
    block->size = size;
    pool->used_bytes += capacity;
    pool->peak_bytes = LC_MAX(pool->peak_bytes, pool->used_bytes);
    count(block);
    *out = block;
    return LC_OK;
}

void lc_pool_give_uncounted(lc_block *block)
{
    lc_pool *pool = &block->device->pool;
    size_t capacity;
    lc_block **idle = &pool->idle[size_class(block->size, &capacity)];
    block->next = *idle;
    *idle = block;
    pool->used_bytes -= capacity;
    pool->idle_bytes += capacity;
}

void lc_pool_give(lc_block *block)
{
    if (block) {
        lc_pool_uncount(block);
        lc_pool_give_uncounted(block);
    }
}
