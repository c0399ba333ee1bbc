#include "statistics/stats.h"
#include "skeletons/statistics/reduce.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    /* The registers of a thread's totals. Each channel has its two extremes and two 64-bit sums;
     * 32-bit types need a third sum, and room for a pivot and wider temporaries. */
    int totals = (lc_types[lc_pass_before(pass)->type].size == 4 ? 12 : 6) *
                 lc_pass_before(pass)->expr.output_count;
    lc_config_set(config, "IS_FLOAT", lc_types[lc_pass_before(pass)->type].is_float);
    return lc_configure_reduction(pass, card, 256, 32 + totals, config, err);
}

static void add_double(unsigned long long *to, double part)
{
    double total;
    memcpy(&total, to, sizeof total);
    *to = lc_double_bits(total + part);
}

static void widen_range(lc_raw_stats *stats, unsigned least_inverted, unsigned greatest)
{
    stats->least_inverted = LC_MAX(stats->least_inverted, least_inverted);
    stats->greatest = LC_MAX(stats->greatest, greatest);
}

static void take_integers(const lc_worker *worker, int c, const void *samples, int n)
{
    lc_raw_stats *stats = (lc_raw_stats *)worker->scratch + c;
    bool is_int = lc_types[worker->input->type].computes_as_int;
    unsigned least = ~0u, greatest = 0;
    uint64_t totals[3] = {0};
    for (int i = 0; i < n; i++) {
        unsigned bits = ((const lc_word *)samples)[i];
        unsigned rank = is_int ? bits ^ 0x80000000u : (unsigned)(int)lc_float(bits);
        uint64_t square = (uint64_t)rank * rank;
        least = LC_MIN(least, rank);
        greatest = LC_MAX(greatest, rank);
        totals[0] += rank;
        totals[1] += (unsigned)square;
        totals[2] += square >> 32;
    }
    widen_range(stats, ~least, greatest);
    for (int i = 0; i < 3; i++) {
        stats->totals[i][0] += (unsigned)totals[i];
        stats->totals[i][1] += totals[i] >> 32;
    }
}

/* The pivot is kept in totals[0][1], which the f32 totals do not use. */
static void take_floats(const lc_worker *worker, int c, const void *samples, int n)
{
    lc_raw_stats *stats = (lc_raw_stats *)worker->scratch + c;
    double pivot = lc_float((unsigned)stats->totals[0][1]), totals[3] = {0};
    for (const float *v = samples; v < (const float *)samples + n; v++) {
        unsigned rank = (unsigned)lc_to_rank(*v) ^ 0x80000000u;
        if (!isnan(*v))
            widen_range(stats, ~rank, rank);
        totals[0] += *v;
        totals[1] += *v - pivot;
        totals[2] += (*v - pivot) * (*v - pivot);
    }
    for (int i = 0; i < 3; i++)
        add_double(stats->totals[i], totals[i]);
}

static void run(const lc_worker *worker, lc_rect tile)
{
    if (!lc_types[worker->input->type].is_float) {
        lc_take_samples(worker, tile, take_integers);
        return;
    }
    const void *const *first = lc_interpret(worker->before, 0, 0, 1, NULL);
    for (int c = 0; c < worker->channels; c++) {
        float value = *(const float *)first[c];
        ((lc_raw_stats *)worker->scratch)[c].totals[0][1] = isfinite(value) ? lc_bits(value) : 0;
    }
    lc_take_samples(worker, tile, take_floats);
}

static void merge_totals(const lc_worker *worker)
{
    for (int c = 0; c < worker->channels; c++) {
        const lc_raw_stats *part = (const lc_raw_stats *)worker->scratch + c;
        lc_raw_stats *whole = (lc_raw_stats *)worker->target.address + c;
        widen_range(whole, part->least_inverted, part->greatest);
        for (int i = 0; i < 3; i++) {
            double real;
            memcpy(&real, part->totals[i], sizeof real);
            if (lc_types[worker->input->type].is_float)
                add_double(whole->totals[i], real);
            else
                for (int k = 0; k < 2; k++)
                    whole->totals[i][k] += part->totals[i][k];
        }
    }
}

const lc_skeleton lc_skeleton_stats = {
    .stores_itself = true,
    .accumulates = true,
    .cuda = &(const lc_cuda_skeleton){"statistics/stats", configure},
    .cpu = &(const lc_cpu_skeleton){lc_reduction_tiling, run, merge_totals},
};
