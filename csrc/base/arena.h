/* Memory for many small things that are all freed together. All zero is valid and empty. */
#ifndef LC_BASE_ARENA_H
#define LC_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct lc_arena_chunk *chunks; /* newest first */
    size_t used, capacity;         /* of the newest chunk, in bytes */
} lc_arena;

/* Zeroed, and aligned for any type; NULL without memory. */
void *lc_arena_take(lc_arena *arena, size_t size);

void lc_arena_free(lc_arena *arena);

#endif
