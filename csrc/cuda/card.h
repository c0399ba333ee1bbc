/* The facts about a card that decide how kernels are compiled and launched. */
#ifndef LC_CUDA_CARD_H
#define LC_CUDA_CARD_H

#include "base/error.h"

#include <stddef.h>

/* X(field, attribute) for each int field of lc_card that the driver gives as
 * CU_DEVICE_ATTRIBUTE_attribute. Sizes are in bytes, and `sms` counts streaming multiprocessors. */
#define LC_CARD_FACTS(X)                                                                           \
    X(major, COMPUTE_CAPABILITY_MAJOR)                                                             \
    X(minor, COMPUTE_CAPABILITY_MINOR)                                                             \
    X(sms, MULTIPROCESSOR_COUNT)                                                                   \
    X(threads_per_sm, MAX_THREADS_PER_MULTIPROCESSOR)                                              \
    X(blocks_per_sm, MAX_BLOCKS_PER_MULTIPROCESSOR)                                                \
    X(registers_per_sm, MAX_REGISTERS_PER_MULTIPROCESSOR)                                          \
    X(shared_per_sm, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)                                         \
    X(shared_per_block, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)                                         \
    X(shared_reserved, RESERVED_SHARED_MEMORY_PER_BLOCK)                                           \
    X(l2_bytes, L2_CACHE_SIZE)                                                                     \
    X(clock_khz, CLOCK_RATE)                                                                       \
    X(memory_clock_khz, MEMORY_CLOCK_RATE)                                                         \
    X(bus_bits, GLOBAL_MEMORY_BUS_WIDTH)

#define LC_FACT(field, attribute) int field;
/* What the driver says of a card. */
typedef struct {
    char name[256];
    size_t memory_bytes;
    int handle;       /* the CUdevice */
    int driver_major; /* the newest major version of CUDA that the driver supports */
    LC_CARD_FACTS(LC_FACT)
} lc_card;
#undef LC_FACT

/* The shared memory that every card allows a block, and the most that a kernel may declare. To have
 * more, a kernel must opt in. */
#define LC_STATIC_SHARED (48 << 10)

/* An H100 SXM. Where there is no card to ask, plans and launches are explained for this one. */
extern const lc_card lc_reference_card;

/* The compute capability as NVRTC spells it: 90 for sm_90. */
static inline int lc_card_arch(const lc_card *card)
{
    return 10 * card->major + card->minor;
}

/* Asks the driver about card `index`. Call lc_driver_start first. It makes no context. */
lc_status lc_card_read(int index, lc_card *out, lc_error *err);

#endif
