#include "skeletons/statistics/reduce.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    int one_copy =
        lc_pass_before(pass)->type == LC_U8 ? 256 * 4 * lc_pass_before(pass)->expr.output_count : 0;
    int copies = 32;
    while (copies * one_copy > card->shared_per_block)
        copies /= 2;
    config->launch.shared = LC_MAX(config->launch.shared, copies * one_copy);
    lc_config_set(config, "COPIES", copies);
    /* Blocks of 1024 threads, with about 40 registers each besides their loads. */
    return lc_configure_reduction(pass, card, 1024, 40, config, err);
}

typedef unsigned long long __attribute__((may_alias)) counter;

static void count(const lc_worker *worker, int c, const void *samples, int n)
{
    counter *counts = (counter *)worker->scratch + (size_t)c * lc_types[worker->input->type].levels;
    for (int i = 0; i < n; i++)
        counts[(int)((const float *)samples)[i]]++;
}

static void run(const lc_worker *worker, lc_rect tile)
{
    lc_take_samples(worker, tile, count);
}

static void merge_totals(const lc_worker *worker)
{
    for (size_t i = 0; i < worker->target.end / sizeof(counter); i++)
        ((counter *)worker->target.address)[i] += ((const counter *)worker->scratch)[i];
}

const lc_skeleton lc_skeleton_histogram = {
    .stores_itself = true,
    .accumulates = true,
    .cuda = &(const lc_cuda_skeleton){"statistics/histogram", configure},
    .cpu = &(const lc_cpu_skeleton){lc_reduction_tiling, run, merge_totals},
};
