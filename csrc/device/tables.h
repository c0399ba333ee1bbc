/* A device's cache of weight tables. Working out a large resize's weights takes ten times as long
 * as its kernel, so a table is kept under a key made of everything that its weights depend on.
 *
 * A table counts towards memory_limit only while a pass uses it. Idle ones are like the pool's
 * idle blocks: their total is bounded, and trimming frees them. */
#ifndef LC_DEVICE_TABLES_H
#define LC_DEVICE_TABLES_H

#include <stdbool.h>

#include "device/pool.h"

/* A key is these runs of bytes, one after the other. */
#define LC_TABLE_KEY_PARTS 3

typedef struct {
    const void *data;
    size_t size;
} lc_table_key[LC_TABLE_KEY_PARTS];

typedef struct lc_table {
    size_t size;     /* in bytes; 0 in a new entry, until its first holder sets it */
    void *params;    /* the skeleton's params, as the first holder completed them */
    lc_block *block; /* NULL until a pass uses the table, and after it is evicted */

    lc_device *device;
    struct lc_table *older;
    int holders;
    bool is_in_use; /* so the block counts towards memory_limit, and cannot be evicted */
    uint64_t hash;
    size_t key_size;
    _Alignas(max_align_t) uint8_t bytes[]; /* the key, then the params */
} lc_table;

typedef struct {
    lc_table *newest; /* the most recently used; each points to the one before */
    int count;
    size_t bytes; /* of all their keys and blocks */
} lc_tables;

/* Finds the entry with this key, or adds one with room for `params_size` bytes of params. The
 * caller holds it until lc_table_release. NULL if out of memory. */
lc_table *lc_table_acquire(lc_device *device, const lc_table_key key, size_t params_size);

/* NULL is harmless. */
void lc_table_release(lc_table *table);

/* Writes a table into `words`, which start as zeros. False if out of memory. */
typedef bool lc_table_filler(const void *context, void *words);

/* Puts a held table in its device's memory, unless it is there. The memory is taken before `fill`
 * is called, so a table past memory_limit is refused before it is worked out. */
lc_status lc_table_begin_use(lc_table *table, lc_table_filler *fill, const void *context,
                             lc_error *err);

/* Makes the table idle again. NULL is harmless. */
void lc_table_end_use(lc_table *table);

/* A table's size is a multiple of this. */
#define LC_TABLE_UNIT 1024

/* Frees the idle tables. */
void lc_tables_trim(lc_device *device);

#endif
