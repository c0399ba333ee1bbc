/* The twins of stats.cuh and histogram.cuh. Each thread adds up in its scratch memory, which is
 * laid out as the result is. */
#include "cpu/job.h"

typedef unsigned long long __attribute__((may_alias)) counter;

static lc_division divide(const lc_pass *pass)
{
    lc_division division = lc_divide_by_rows(pass);
    return (lc_division){division.width, division.height, 1, pass->target->shape.width};
}

/* Takes n samples of channel c. */
typedef void taker(const lc_worker *worker, int c, const void *samples, int n);

static void take_all(const lc_worker *worker, lc_patch patch, taker *take)
{
    for (int y = patch.y; y < patch.y + patch.height; y++) {
        for (int x = patch.x; x < patch.x + patch.width; x += LC_TILE) {
            int n = LC_MIN(patch.x + patch.width - x, LC_TILE);
            const void *const *planes = lc_frame_run(worker->before, x, y, n, NULL);
            for (int c = 0; c < worker->channels; c++)
                take(worker, c, planes[c], n);
        }
    }
}

static void add_real(unsigned long long *to, double part)
{
    double total;
    memcpy(&total, to, sizeof total);
    *to = lc_double_bits(total + part);
}

static void widen_range(lc_tally *tally, unsigned least_inverted, unsigned greatest)
{
    tally->least_inverted = LC_MAX(tally->least_inverted, least_inverted);
    tally->greatest = LC_MAX(tally->greatest, greatest);
}

static void take_integers(const lc_worker *worker, int c, const void *samples, int n)
{
    lc_tally *tally = (lc_tally *)worker->scratch + c;
    bool is_int = worker->pass->before.type == LC_I32;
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
    widen_range(tally, ~least, greatest);
    for (int i = 0; i < 3; i++) {
        tally->totals[i][0] += (unsigned)totals[i];
        tally->totals[i][1] += totals[i] >> 32;
    }
}

/* The pivot is kept in a word that reals do not use. */
static void take_reals(const lc_worker *worker, int c, const void *samples, int n)
{
    lc_tally *tally = (lc_tally *)worker->scratch + c;
    double pivot = lc_float((unsigned)tally->totals[0][1]), totals[3] = {0};
    for (const float *v = samples; v < (const float *)samples + n; v++) {
        unsigned rank = (unsigned)lc_to_rank(*v) ^ 0x80000000u;
        if (!isnan(*v))
            widen_range(tally, ~rank, rank);
        totals[0] += *v;
        totals[1] += *v - pivot;
        totals[2] += (*v - pivot) * (*v - pivot);
    }
    for (int i = 0; i < 3; i++)
        add_real(tally->totals[i], totals[i]);
}

static void run_stats(const lc_worker *worker, lc_patch patch)
{
    if (worker->pass->before.type != LC_F32) {
        take_all(worker, patch, take_integers);
        return;
    }
    const void *const *first = lc_frame_run(worker->before, 0, 0, 1, NULL);
    for (int c = 0; c < worker->channels; c++) {
        float value = *(const float *)first[c];
        ((lc_tally *)worker->scratch)[c].totals[0][1] = isfinite(value) ? lc_bits(value) : 0;
    }
    take_all(worker, patch, take_reals);
}

static void add_up_stats(const lc_worker *worker)
{
    for (int c = 0; c < worker->channels; c++) {
        const lc_tally *part = (const lc_tally *)worker->scratch + c;
        lc_tally *whole = (lc_tally *)worker->target.address + c;
        widen_range(whole, part->least_inverted, part->greatest);
        for (int i = 0; i < 3; i++) {
            double real;
            memcpy(&real, part->totals[i], sizeof real);
            if (worker->pass->before.type == LC_F32)
                add_real(whole->totals[i], real);
            else
                for (int k = 0; k < 2; k++)
                    whole->totals[i][k] += part->totals[i][k];
        }
    }
}

const lc_cpu_skeleton lc_cpu_stats = {divide, run_stats, add_up_stats};

static void count(const lc_worker *worker, int c, const void *samples, int n)
{
    counter *counts =
        (counter *)worker->scratch + ((size_t)c << 8 * lc_type_size(worker->pass->before.type));
    for (int i = 0; i < n; i++)
        counts[(int)((const float *)samples)[i]]++;
}

static void run_histogram(const lc_worker *worker, lc_patch patch)
{
    take_all(worker, patch, count);
}

static void add_up_histogram(const lc_worker *worker)
{
    for (size_t i = 0; i < worker->target.end / sizeof(counter); i++)
        ((counter *)worker->target.address)[i] += ((const counter *)worker->scratch)[i];
}

const lc_cpu_skeleton lc_cpu_histogram = {divide, run_histogram, add_up_histogram};
