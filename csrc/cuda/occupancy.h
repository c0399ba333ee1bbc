/* Occupancy: how many blocks of a kernel one SM holds at once, by the rules of the toolkit's
 * cuda_occupancy.h. It needs only a card's facts, and no driver. Recipes size their launches by it,
 * and the launch model in Lua explains launches by it. */
#ifndef LC_CUDA_OCCUPANCY_H
#define LC_CUDA_OCCUPANCY_H

#include "cuda/card.h"

/* The resources of an SM that a block takes. */
typedef enum { LC_BY_THREADS, LC_BY_BLOCKS, LC_BY_REGISTERS, LC_BY_SHARED } lc_limiter;

typedef struct {
    int blocks; /* 0 if not even one fits */
    /* The resource that runs out first. Of several that tie, it is the earliest in lc_limiter,
     * which is the one that a kernel's author can do least about. */
    lc_limiter limited_by;
} lc_occupancy;

/* For blocks of `threads` threads (1 or more) that take `registers` for each thread, and `shared`
 * bytes of static and dynamic shared memory for each block. */
lc_occupancy lc_occupancy_of(const lc_card *card, int threads, int registers, int shared);

/* Only the `blocks` of that. */
int lc_blocks_per_sm(const lc_card *card, int threads, int registers, int shared);

/* How many warps an SM has registers for, at `registers` for each thread. */
int lc_warps_by_registers(const lc_card *card, int registers);

/* The most registers that a thread can have if an SM is to hold `warps` warps (1 or more). */
int lc_register_budget(const lc_card *card, int warps);

/* The most shared memory that a block can have if an SM is to hold `blocks` blocks (1 or more). */
int lc_shared_budget(const lc_card *card, int blocks);

#endif
