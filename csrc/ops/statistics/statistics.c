#include "ops/statistics/statistics.h"

#include "engine/transfer.h"
#include "lower/statistics.h"
#include "ops/transform.h"
#include "statistics/stats.h"

typedef unsigned __int128 wide;

/* The node of a reduction of `image`, whose totals take `size` bytes. */
static lc_node *add_reduction(lc_call *call, lc_node *image, const lc_transform *transform,
                              size_t size)
{
    return lc_add_transform(call, transform, NULL, 0, (lc_shape){(int)(size / 4), 1, 1, LC_I32},
                            &image, 1);
}

/* Computes a reduction, and returns its totals in the call's scratch memory. NULL on failure. */
static void *read_totals(lc_call *call, lc_node *totals)
{
    if (!totals)
        return NULL;
    size_t size = lc_row_size(totals->shape);
    lc_pixels into = {totals->shape, lc_scratch(call, 1, size), size};
    return into.data && lc_download(call->engine, totals, &into, call->err) == LC_OK ? into.data
                                                                                     : NULL;
}

static double float_total(const lc_raw_stats *stats, int i)
{
    double total;
    memcpy(&total, stats->totals[i], sizeof total);
    return total;
}

static lc_statistics of_floats(const lc_raw_stats *stats, double count)
{
    double sum = float_total(stats, 0), off = float_total(stats, 1) / count;
    double variance = float_total(stats, 2) / count - off * off;
    double mean = sum / count;
    bool all_nan = stats->greatest == 0;
    return (lc_statistics){all_nan ? NAN
                                   : lc_from_rank((int)(~stats->least_inverted ^ 0x80000000u)),
                           all_nan ? NAN : lc_from_rank((int)(stats->greatest ^ 0x80000000u)),
                           sum,
                           mean,
                           sqrt(variance < 0 ? 0 : variance),
                           isinf(mean) ? INFINITY : mean * mean + variance};
}

static wide integer_total(const lc_raw_stats *stats, int i)
{
    return stats->totals[i][0] + ((wide)stats->totals[i][1] << 32);
}

/* The totals are of ranks (see kernels/statistics/stats.h), and a sample is its rank minus `bias`.
 * The squares are first re-centred on the mean's integer part, in exact 128-bit arithmetic, so that
 * the variance suffers no cancellation in floating point. */
static lc_statistics of_integers(const lc_raw_stats *stats, uint64_t count, int64_t bias)
{
    wide sum = integer_total(stats, 0),
         squares = integer_total(stats, 1) + (integer_total(stats, 2) << 32);
    wide middle = sum / count;
    double rest = (double)(sum % count) / (double)count;
    double spread = (double)(squares - 2 * middle * sum + count * middle * middle) / (double)count;
    double total = (double)((__int128)sum - (__int128)bias * count);
    return (lc_statistics){(double)((uint32_t)~stats->least_inverted - bias),
                           (double)((int64_t)stats->greatest - bias),
                           total,
                           total / (double)count,
                           sqrt(LC_MAX(spread - rest * rest, 0)),
                           (double)(squares - 2 * bias * sum + (wide)count * bias * bias) /
                               (double)count};
}

static lc_status measure_biased(lc_call *call, lc_node *image, int64_t bias, lc_statistics *out)
{
    const lc_raw_stats *stats =
        image ? read_totals(call, add_reduction(call, image, &lc_transform_stats,
                                                image->shape.channels * sizeof *stats))
              : NULL;
    if (!stats)
        return call->err->status;
    uint64_t count = (uint64_t)image->shape.width * image->shape.height;
    for (int c = 0; c < image->shape.channels; c++)
        out[c] = lc_types[image->shape.type].is_float ? of_floats(&stats[c], (double)count)
                                                      : of_integers(&stats[c], count, bias);
    return LC_OK;
}

lc_status lc_channel_statistics(lc_call *call, lc_node *image, lc_statistics *out)
{
    return measure_biased(call, image, lc_types[image->shape.type].computes_as_int ? 0x80000000 : 0,
                          out);
}

lc_node *lc_add_histogram(lc_call *call, lc_node *image)
{
    size_t counters = (size_t)image->shape.channels * lc_types[image->shape.type].levels;
    return add_reduction(call, image, &lc_transform_histogram, counters * sizeof(uint64_t));
}

lc_status lc_count_values(lc_call *call, lc_node *image, const uint64_t **out)
{
    LC_TRY(lc_check_levels(call, image->shape.type));
    *out = read_totals(call, lc_add_histogram(call, image));
    return *out ? LC_OK : call->err->status;
}

/* The distance |a - b|, exact for integers. For i32 it is |a - b| - 2^31, so that it fits. The rank
 * of an i32 adds 2^31 again, so measuring it with a bias of 0 gives the true distance. */
static lc_value distance(lc_point *p, lc_node *a, lc_node *b, int c)
{
    lc_expr *e = p->e;
    if (lc_types[p->type].computes_as_int) {
        lc_value first = lc_sample_as_type(p, a, c);
        return lc_emit2(e, LC_DISTANCE, first, lc_sample_as_type(p, b, c));
    }
    lc_value x = lc_sample(p, a, c), y = lc_sample(p, b, c);
    if (lc_is_int(e, x) || lc_is_int(e, y))
        return lc_emit1(e, LC_ABS,
                        lc_is_int(e, x) ? lc_emit2(e, LC_DIFFERENCE, x, y)
                                        : lc_emit2(e, LC_DIFFERENCE, y, x));
    lc_value gap = lc_emit1(e, LC_ABS, lc_emit2(e, LC_SUB, x, y));
    if (!lc_types[p->type].is_float)
        return gap;
    lc_value equal = lc_emit2(e, LC_EQ, x, y); /* infinities too */
    return lc_emit3(e, LC_SELECT, equal, lc_const(e, 0), gap);
}

lc_status lc_compare(lc_call *call, lc_comparison *out)
{
    lc_node *a = call->arg[0].image, *b = call->arg[1].image;
    int channels;
    LC_TRY(lc_match_operands(call, call->arg, 2, &channels));
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, LC_MAX(a->shape.type, b->shape.type));
    for (int c = 0; c < channels; c++)
        lc_add_output(e, distance(&p, a, b, c));
    lc_statistics each[LC_MAX_CHANNELS] = {{0}};
    LC_TRY(measure_biased(call, lc_point_end(&p), 0, each));

    *out = (lc_comparison){0};
    for (int c = 0; c < channels; c++) {
        out->max = LC_MAX(out->max, each[c].max);
        out->mse += each[c].mean_square;
    }
    out->mse /= channels;
    double white = LC_MAX(lc_white(a), lc_white(b));
    out->max = isnan(out->mse) ? NAN : out->max;
    out->psnr = 10 * log10(white * white / out->mse);
    return LC_OK;
}
