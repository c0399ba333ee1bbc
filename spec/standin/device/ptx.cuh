/* Stands in for the product's ptx.cuh: a host version of each function that is inline PTX there. */
#pragma once

static inline unsigned pack_bytes(int a, int b, int c, int d)
{
    auto byte = [](int v) { return (unsigned)(v < 0 ? 0 : v > 255 ? 255 : v); };
    return byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24;
}

static inline float sqrt_of_whole(float x) { return sqrtf(x); }

static inline float rough_sqrt(float x) { return sqrtf(x) * (1 + 0x1p-22f); }

static inline unsigned char *row_address(unsigned long long first, unsigned pitch, int y)
{
    return (unsigned char *)(first + (unsigned long long)(unsigned)y * pitch);
}

static inline void prefetch(const unsigned char *at) { (void)*(const volatile unsigned char *)at; }

static inline unsigned to_byte(float a) { return pack_bytes(__float2int_rn(a), 0, 0, 0); }
