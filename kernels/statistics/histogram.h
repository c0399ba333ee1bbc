/* Which of a histogram's counters a sample belongs to. */
#ifndef LC_KERNELS_STATISTICS_HISTOGRAM_H
#define LC_KERNELS_STATISTICS_HISTOGRAM_H

#include "statistics/ranks.h"

typedef enum {
    LC_BY_LEVEL, /* u8 and u16: a counter for each value */
    LC_BY_BIN,   /* equal parts of a range */
    LC_BY_DIGIT  /* some bits of the rank, among the samples whose higher bits are given */
} lc_counting_method;

#define LC_PREFIXES 4
#define LC_NO_COUNTER 0x40000000u

/* The params of `histogram`. */
typedef struct {
    int method;   /* an lc_counting_method */
    int counters; /* for each channel */
    double low, high, bins_in_unit;
    /* The digit is `bits` bits from bit `shift`. A sample whose higher bits equal its channel's
     * prefix number k goes to counter (k << bits) + digit. */
    int shift, bits;
    unsigned prefixes[4][LC_PREFIXES];
} lc_counting;

LC_INLINE unsigned lc_bin_of(const lc_counting *counting, double v)
{
    if (!(v >= counting->low && v <= counting->high))
        return LC_NO_COUNTER;
    int bin = (int)((v - counting->low) * counting->bins_in_unit);
    return bin < counting->counters ? bin : counting->counters - 1;
}

/* For a sample of channel c, of i32 or f32, given by its bits. */
LC_INLINE unsigned lc_counter_of(const lc_counting *counting, int method, int is_float, int c,
                                 unsigned bits)
{
    float real = lc_float(bits);
    if (method == LC_BY_BIN)
        return lc_bin_of(counting, is_float ? (double)real : (double)(int)bits);
    unsigned high = lc_rank_of(bits, 4, is_float) >> counting->shift, first = LC_NO_COUNTER;
    for (int k = 0; k < LC_PREFIXES; k++)
        if (high >> counting->bits == counting->prefixes[c][k])
            first = (unsigned)k << counting->bits;
    return is_float && real != real ? LC_NO_COUNTER : first | (high & ((1u << counting->bits) - 1));
}

#endif
