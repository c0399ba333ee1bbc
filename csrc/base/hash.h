#ifndef LC_BASE_HASH_H
#define LC_BASE_HASH_H

#include <libdeflate.h>
#include <stddef.h>
#include <stdint.h>

/* 64 bits for telling texts apart, continued from `seed`, which starts as 0. Not for secrets. */
static inline uint64_t lc_hash_bytes(uint64_t seed, const void *data, size_t size)
{
    return (uint64_t)libdeflate_crc32((uint32_t)(seed >> 32), data, size) << 32 |
           libdeflate_adler32((uint32_t)seed, data, size);
}

#endif
