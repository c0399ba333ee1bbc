#include "ops/statistics/statistics.h"

#include "lower/statistics.h"
#include "statistics/ranks.h"
#include "statistics/stats.h"

typedef unsigned __int128 wide;

/* Processors disagree on the sign of a NaN, which `print` shows. */
static double canonical(double value)
{
    return isnan(value) ? NAN : value;
}

static lc_statistics of_floats(const lc_raw_stats *stats)
{
    double count = (double)stats->count, offset = stats->real.offsets / count;
    double variance = stats->real.squares / count - offset * offset;
    double mean = canonical(stats->real.sum / count);
    return (lc_statistics){.sum = canonical(stats->real.sum),
                           mean,
                           canonical(sqrt(variance < 0 ? 0 : variance)),
                           isinf(mean) ? INFINITY : canonical(mean * mean + variance)};
}

static wide join_words(const unsigned long long *words)
{
    return (wide)words[1] << 64 | words[0];
}

/* The sums are of ranks, and a sample is its rank minus `bias`. The squares are first re-centred on
 * the mean's integer part, in exact 128-bit arithmetic, so that the variance suffers no
 * cancellation in floating point. */
static lc_statistics of_integers(const lc_raw_stats *stats, int64_t bias)
{
    uint64_t count = stats->count;
    wide sum = join_words(stats->whole.sum), squares = join_words(stats->whole.squares);
    wide middle = sum / count;
    double rest = (double)(sum % count) / (double)count;
    double spread = (double)(squares - 2 * middle * sum + count * middle * middle) / (double)count;
    double total = (double)((__int128)sum - (__int128)bias * count);
    return (lc_statistics){.sum = total,
                           total / (double)count,
                           sqrt(LC_MAX(spread - rest * rest, 0)),
                           (double)(squares - 2 * bias * sum + (wide)count * bias * bias) /
                               (double)count};
}

/* `which` is as for lc_merge_extreme. */
static double extreme_of(const lc_raw_stats *stats, int which, lc_type type, int64_t bias, int *at)
{
    uint64_t place = stats->place[which];
    uint32_t rank = which ? stats->extreme[1] : ~stats->extreme[0];
    at[0] = place ? (int)(uint32_t)(place - 1) : -1;
    at[1] = place ? (int)((place - 1) >> 32) : -1;
    if (!place)
        return NAN;
    return lc_types[type].is_float ? lc_sample_of_rank(rank, type) : (double)(rank - bias);
}

static lc_status measure_biased(lc_call *call, lc_measured pixels, int64_t bias, lc_statistics *out)
{
    if (!pixels.image)
        return call->err->status;
    lc_shape shape = pixels.image->shape;
    size_t size = shape.channels * sizeof(lc_raw_stats);
    const lc_raw_stats *stats = lc_read_totals(
        call, lc_add_reduction(call, pixels, &lc_transform_stats, NULL, 0, size), true);
    if (!stats)
        return call->err->status;
    for (int c = 0; c < shape.channels; c++, stats++, out++) {
        *out = stats->count == 0               ? (lc_statistics){.mean = NAN, NAN, NAN}
               : lc_types[shape.type].is_float ? of_floats(stats)
                                               : of_integers(stats, bias);
        out->count = stats->count;
        out->min = extreme_of(stats, 0, shape.type, bias, out->min_at);
        out->max = extreme_of(stats, 1, shape.type, bias, out->max_at);
    }
    return LC_OK;
}

lc_status lc_masked_statistics(lc_call *call, lc_measured pixels, lc_statistics *out)
{
    bool is_biased = lc_types[pixels.image->shape.type].computes_as_int;
    return measure_biased(call, pixels, is_biased ? LC_RANK_BIAS : 0, out);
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
    LC_TRY(measure_biased(call, (lc_measured){lc_point_end(&p)}, 0, each));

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
