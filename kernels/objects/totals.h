/* What is added up for each label. All totals are integers, which only grow by adding or by taking
 * the greater, so they do not depend on the order of the work. They start as zeros.
 *
 * A label's record is a row of the result: its sums in 64 bits, and then its maxima in 32. A
 * minimum is kept as the maximum of the inverted bits.
 *
 *     sums     area, x, y, and for each channel the parts of its samples' sum
 *     maxima   ~x, ~y, x, y, and for each channel ~rank, rank, and for floats the magnitude's bits
 *
 * A sample is summed in parts of 16 bits, so that no sum can overflow. A float first becomes a
 * fixed-point number, scaled by the greatest magnitude in its own object. Finding that magnitude
 * takes a phase, so floats are summed in a second one. */
#ifndef LC_KERNELS_OBJECTS_TOTALS_H
#define LC_KERNELS_OBJECTS_TOTALS_H

#include "math/arith.h"

enum { LC_SUM_AREA, LC_SUM_X, LC_SUM_Y, LC_SUM_SAMPLES };
enum { LC_MOST_LEFT, LC_MOST_TOP, LC_MOST_RIGHT, LC_MOST_BOTTOM, LC_MOST_SAMPLES };
enum { LC_LOWEST_RANK, LC_HIGHEST_RANK, LC_MAGNITUDE }; /* a channel's maxima */

#define LC_FLOAT_PARTS 4
#define LC_SPARE_BITS 38 /* of a fixed-point number, below those of the greatest float */

/* A tally is one row with only the area of each label from 0, in 32 bits. An area may stop growing
 * once it has reached this. */
#define LC_MAX_TALLY (1 << 30)

typedef struct {
    int labels;   /* those from 1 to this are measured */
    int channels; /* of the image; 0 if there is none */
    int parts;    /* of a sample: 1 for u8 and u16, 2 for i32, and LC_FLOAT_PARTS */
    int is_tally;
} lc_totals_params;

#define LC_CHANNEL_MAXIMA(parts) ((parts) == LC_FLOAT_PARTS ? 3 : 2)
#define LC_SUMS(channels, parts) (LC_SUM_SAMPLES + (channels) * (parts))
#define LC_MAXIMA(channels, parts) (LC_MOST_SAMPLES + (channels)*LC_CHANNEL_MAXIMA(parts))
#define LC_MOST_SUMS LC_SUMS(4, LC_FLOAT_PARTS)
#define LC_MOST_MAXIMA LC_MAXIMA(4, LC_FLOAT_PARTS)

/* For trim.cuh. Each byte here says which byte of a record goes to the same place in its result. */
typedef struct {
    unsigned offsets[64]; /* a record has fewer than 256 bytes */
} lc_trim_params;

/* Ranks are unsigned numbers in the order of the samples. */
LC_INLINE unsigned lc_rank_of_int(int sample)
{
    return (unsigned)sample ^ 0x80000000u;
}

/* NaN has the greatest magnitude of all. */
LC_INLINE unsigned lc_magnitude(float sample)
{
    return lc_bits(sample) & 0x7fffffff;
}

/* The last bit of a float with this magnitude is worth 2^(exponent - 150). */
LC_INLINE int lc_exponent(unsigned magnitude)
{
    return magnitude >> 23 ? (int)(magnitude >> 23) : 1;
}

/* A sample in units of 2^(exponent - 150 - LC_SPARE_BITS), rounded towards 0. `exponent` is at
 * least its own. */
LC_INLINE long long lc_to_fixed(float sample, int exponent)
{
    unsigned magnitude = lc_magnitude(sample);
    int own = lc_exponent(magnitude), shift = lc_iclamp(exponent - own, 0, 63);
    long long units =
        (long long)(magnitude - ((unsigned)(own - 1) << 23)) << LC_SPARE_BITS >> shift;
    return lc_bits(sample) >> 31 ? -units : units;
}

#endif
