#ifndef LC_KERNELS_STATISTICS_STATS_H
#define LC_KERNELS_STATISTICS_STATS_H

/* What the `stats` skeleton computes for each channel. It works on ranks, which are unsigned
 * numbers in the same order as the samples: u8 and u16 as they are, i32 plus 2^31, and f32 by
 * lc_to_rank plus 2^31.
 *
 *                  integers, as [i][0] + 2^32 * [i][1]      f32, as a double in [i][0]
 *     totals[0]    the sum of the ranks                     the sum of the samples
 *     totals[1]    the sum of their squares' low 32 bits    the sum of sample - pivot
 *     totals[2]    the sum of their squares' high 32 bits   the sum of (sample - pivot)^2
 *
 * The pivot is the first pixel, so that the variance does not cancel away when the
 * mean is large. */
typedef struct {
    /* The extreme ranks, ignoring NaN. The least is stored with its bits inverted, so that both
     * start at 0 and are updated with a maximum. */
    unsigned long long least_inverted, greatest;
    unsigned long long totals[3][2];
} lc_raw_stats;

#endif
