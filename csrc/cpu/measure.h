/* The CPU's inner loops for statistics. Each takes a plane of up to LC_CHUNK samples of `type`. A
 * `mask` is a plane of the same type, or NULL; only the samples where it is not 0 count. */
#ifndef LC_CPU_MEASURE_H
#define LC_CPU_MEASURE_H

#include "cpu/loops.h"
#include "statistics/histogram.h"
#include "statistics/project.h"
#include "statistics/stats.h"

#define LC_PACKED_RUNS 8

typedef struct {
    /* Adds the samples to the extremes; and unless they are floats, to the count and the sums. The
     * first is at `place`, which comes after all that `stats` has taken. */
    void (*take_ranks)(lc_raw_stats *stats, const lc_word *samples, const lc_word *mask,
                       lc_type type, int n, uint64_t place);
    /* Likewise for up to 65536 bytes as they lie in memory. */
    void (*take_bytes)(lc_raw_stats *stats, const uint8_t *samples, const uint8_t *mask, int n,
                       uint64_t place);
    /* Adds each `run` of samples to the count and the sums of the next lane. */
    void (*take_reals)(lc_raw_stats *lanes, const float *samples, const float *mask, int run,
                       int n);
    /* Gives lc_counter_of each sample of channel c. */
    void (*pick_counters)(unsigned *out, const lc_word *samples, const lc_word *mask, lc_type type,
                          const lc_counting *counting, int c, int n);
    /* For i32 and f32: combines the samples into the lanes of kernels/statistics/project.h, from
     * lane 0. Where the order cannot matter, they all go to lane 0. */
    void (*add_along)(double *lanes, const lc_word *samples, lc_type type, int how, int n);
    /* For i32 and f32: combines each sample into a total of its own. */
    void (*add_each)(double *totals, const lc_word *samples, lc_type type, int how, int n);
    /* Likewise for up to LC_PACKED_RUNS runs of any number of u8 or u16, as they lie in memory. */
    void (*add_packed)(uint32_t *totals, const uint8_t *const *runs, int count, lc_type type,
                       int how, int n);
    uint32_t (*sum_bytes)(const uint8_t *bytes, int n);
} lc_measure_loops_table;

LC_VARIANTS(lc_measure_loops_table, lc_measure_loops);

#endif
