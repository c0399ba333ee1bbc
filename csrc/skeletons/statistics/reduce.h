/* What the reductions share: the skeletons that sum up many pixels. */
#ifndef LC_SKELETONS_STATISTICS_REDUCE_H
#define LC_SKELETONS_STATISTICS_REDUCE_H

#include "skeletons/parts.h"

static inline bool lc_is_masked(const lc_pass *pass)
{
    return lc_pass_last_task(pass)->joins_inputs;
}

/* The channels of the input, without its mask. */
static inline int lc_measured_channels(const lc_pass *pass)
{
    return lc_pass_last_task(pass)->inputs[0]->shape.channels;
}

/* The longest run for a GPU thread, from `least` to 32 pixels, whose loads take at most `bytes` and
 * which has at most so many `samples`. */
int lc_run_length(const lc_pass *pass, int least, int bytes, int samples);

/* Gives the settings of kernels/statistics/reduce.cuh, but for THREADS. `ahead` is its AHEAD. */
void lc_set_reduction(const lc_pass *pass, int pixels, bool ahead, lc_config *config);

/* The launch for for_each_run. Merging a block's totals has a cost, so there are at most `blocks`,
 * and they stride over the image. */
lc_status lc_configure_strides(const lc_pass *pass, int pixels, bool ahead, int threads, int blocks,
                               lc_config *config, lc_error *err);

/* Gives kernels/statistics/count.cuh its shared memory, for so many counters in each channel.
 * Returns how many blocks of `threads` fit on the card. */
int lc_configure_counting(const lc_pass *pass, const lc_card *card, int counters, int threads,
                          int pixels, lc_config *config);

/* For a CPU version whose work is not rectangles of its input. It asks for tiles of this size, and
 * lc_jobs_of_tile gives each a fair share of `count` jobs: from *first to the one before the
 * result. */
lc_tiling lc_job_tiling(const lc_pass *pass, size_t scratch_bytes);
int64_t lc_jobs_of_tile(const lc_worker *worker, lc_rect tile, int64_t count, int64_t *first);

/* Adds up to LC_CHUNK pixels from (x, y), of u8 or u16, to 32-bit counters: for each channel, one
 * for each level. A single u8 channel has LC_GREY_COPIES such sets, so that equal samples in a row
 * do not wait for each other. */
#define LC_GREY_COPIES 4
void lc_count_levels(const lc_worker *worker, int x, int y, int n, uint32_t *counts);

/* How many counters lc_count_levels needs. */
int lc_level_counters(const lc_pass *pass);

/* The two phases of `project`. */
extern const lc_cpu_skeleton lc_project_on_cpu[];

#endif
