#ifndef LC_BASE_HASH_H
#define LC_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL /* every launch hashes a short key, and no library need be linked */
#include <xxhash.h>

/* A 64-bit hash (XXH3). `seed` is 0, or the hash of the parts before this one. It tells data apart,
 * but does not resist someone who forges a collision. */
static inline uint64_t lc_hash_bytes(uint64_t seed, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

#endif
