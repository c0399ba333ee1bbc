/* Memory for many small things that are all freed together. All zero is valid and empty. */
#ifndef LC_BASE_ARENA_H
#define LC_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct lc_arena_chunk *chunks; /* newest first */
    char *next;                    /* what is left of the newest */
    size_t left;
} lc_arena;

/* An arena that takes from this memory first, and does not free it. It is aligned for any type. */
static inline lc_arena lc_arena_over(void *memory, size_t size)
{
    return (lc_arena){NULL, memory, size};
}

/* Zeroed, and aligned for any type; NULL without memory. */
void *lc_arena_take(lc_arena *arena, size_t size);

void lc_arena_free(lc_arena *arena);

#endif
