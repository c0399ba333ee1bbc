#include "cuda/occupancy.h"

#include "base/shape.h"

enum {
    WARP = 32,
    SCHEDULERS = 4,    /* each has a quarter of the registers, and a warp's cannot span two */
    REGISTER_STEP = 8, /* a thread's registers are allocated in multiples of this */
};

/* A block's shared memory is allocated in multiples of this many bytes. */
static int shared_step(const lc_card *card)
{
    return card->major < 8 ? 256 : 128;
}

int lc_warps_by_registers(const lc_card *card, int registers)
{
    int allocated = LC_ROUND_UP(LC_MAX(registers, 1), REGISTER_STEP);
    return SCHEDULERS * (card->registers_per_sm / SCHEDULERS / WARP / allocated);
}

int lc_register_budget(const lc_card *card, int warps)
{
    int each = card->registers_per_sm / LC_ROUND_UP(warps, SCHEDULERS) / WARP;
    return each / REGISTER_STEP * REGISTER_STEP;
}

int lc_shared_budget(const lc_card *card, int blocks)
{
    int step = shared_step(card);
    return card->shared_per_sm / blocks / step * step - card->shared_reserved;
}

lc_occupancy lc_occupancy_of(const lc_card *card, int threads, int registers, int shared)
{
    int warps = LC_DIV_UP(threads, WARP);
    int64_t bytes = LC_ROUND_UP((int64_t)shared + card->shared_reserved, shared_step(card));
    const int limits[] = {[LC_BY_THREADS] = card->threads_per_sm / WARP / warps,
                          [LC_BY_BLOCKS] = card->blocks_per_sm,
                          [LC_BY_REGISTERS] = lc_warps_by_registers(card, registers) / warps,
                          [LC_BY_SHARED] = (int)(card->shared_per_sm / LC_MAX(bytes, 1))};
    lc_limiter least = LC_BY_THREADS;
    for (lc_limiter limiter = LC_BY_BLOCKS; limiter <= LC_BY_SHARED; limiter++)
        if (limits[limiter] < limits[least])
            least = limiter;
    return (lc_occupancy){limits[least], least};
}

int lc_blocks_per_sm(const lc_card *card, int threads, int registers, int shared)
{
    return lc_occupancy_of(card, threads, registers, shared).blocks;
}
