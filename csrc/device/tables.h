/* A device's cache of weight tables. A table is kept under a key made of everything that its
 * weights depend on.
 *
 * A table counts towards memory_limit only while a pass uses it. Idle ones are like the pool's
 * idle blocks: their total is bounded, and trimming frees them. */
#ifndef LC_DEVICE_TABLES_H
#define LC_DEVICE_TABLES_H

#include <stdbool.h>

#include "device/pool.h"
#include "device/recipe.h"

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

    lc_device *device; /* NULL if it is private */
    struct lc_table *older;
    int holders;
    bool is_in_use; /* so the block counts towards memory_limit, and cannot be evicted */
    lc_block slice; /* `block` points here if the table lies in the ring */
    uint64_t ring_position;
    uint64_t hash;
    size_t key_size;
    _Alignas(max_align_t) uint8_t bytes[]; /* the key, then the params */
} lc_table;

/* Allocating a card's memory takes longer than filling a table. So the tables that a card fills for
 * itself share one allocation, each after the one before. At its end they start again from the
 * beginning, over the oldest, which are made again if they are needed. A position counts all the
 * bytes ever handed out, so it tells whether a table has been overwritten. */
typedef struct {
    uintptr_t address; /* 0 until first needed, and after trimming */
    uint64_t position; /* of the next table */
    int users;         /* tables in use, which must not be overwritten */
    uint64_t pinned;   /* none of those is before this position */
} lc_table_ring;

typedef struct {
    lc_table *newest; /* the most recently used; each points to the one before */
    int count;
    size_t bytes; /* of all their keys, and their blocks outside the ring */
    lc_table_ring ring;
} lc_tables;

/* Finds the entry with this key, or adds one with room for `params_size` bytes of params. The
 * caller holds it until lc_table_release. NULL if out of memory. */
lc_table *lc_table_acquire(lc_device *device, const lc_table_key key, size_t params_size);

/* NULL is harmless. */
void lc_table_release(lc_table *table);

/* How a table is made: by the device from a recipe, or if there is none, by the host. */
typedef struct {
    const lc_table_recipe *recipe;
    /* Writes the table into `words`, which start as zeros. False if out of memory. */
    bool (*fill)(const void *context, void *words);
    const void *context;
} lc_table_maker;

/* Puts a held table in its device's memory, unless it is there. The memory is taken first, so a
 * table past memory_limit is refused before it is worked out. */
lc_status lc_table_begin_use(lc_table *table, const lc_table_maker *maker, lc_error *err);

/* Makes the table idle again. NULL is harmless. */
void lc_table_end_use(lc_table *table);

/* Sets up a table that is in no cache, and which the functions above leave alone. Its owner fills
 * it, and sets its block's address. */
static inline void lc_table_make_private(lc_table *table, size_t size)
{
    *table = (lc_table){size, .block = &table->slice, .holders = 1, .is_in_use = true};
}

/* A table's size is a multiple of this. */
#define LC_TABLE_UNIT 1024

/* Frees the idle tables. */
void lc_tables_trim(lc_device *device);

#endif
