/* A sample's rank is an unsigned number in the same order as the samples: u8 and u16 as they are,
 * i32 plus 2^31, and f32 by lc_to_rank plus 2^31. */
#ifndef LC_KERNELS_STATISTICS_RANKS_H
#define LC_KERNELS_STATISTICS_RANKS_H

#include "math/portable.h"

#define LC_RANK_BIAS 0x80000000u

/* `bits` is a sample as a stage gives it, and its type has `size` bytes. NaN has no rank. */
LC_INLINE unsigned lc_rank_of(unsigned bits, int size, int is_float)
{
    if (size < 4)
        return lc_bits(lc_float(bits) + 0x1p23f) & 0xffff;
    return bits ^ (is_float ? (unsigned)((int)bits >> 31) | LC_RANK_BIAS : LC_RANK_BIAS);
}

#endif
