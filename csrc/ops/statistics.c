#include "ops/statistics.h"

#include "engine/transfer.h"
#include "ops/skeleton.h"

typedef unsigned __int128 wide;

/* Runs a skeleton that adds up, and gives its `size` bytes. */
static void *add_up(lc_call *call, lc_node *image, lc_skeleton_kind kind, size_t size)
{
    if (!image)
        return NULL;
    lc_skeleton skeleton = {kind,
                            .border = {LC_REPLICATE, image->shape.width, image->shape.height}};
    lc_shape shape = {(int)(size / 4), 1, 1, LC_I32};
    lc_node *totals = lc_skeleton_node(call, &skeleton, shape, &image, 1);
    lc_pixels into = {shape, totals ? lc_scratch(call, 1, size) : NULL, size};
    return into.data && lc_download(call->engine, totals, &into, call->err) == LC_OK ? into.data
                                                                                     : NULL;
}

static double real_total(const lc_tally *tally, int i)
{
    double total;
    memcpy(&total, tally->totals[i], sizeof total);
    return total;
}

static lc_statistics of_reals(const lc_tally *tally, double count)
{
    double sum = real_total(tally, 0), off = real_total(tally, 1) / count;
    double variance = real_total(tally, 2) / count - off * off;
    double mean = sum / count;
    bool all_nan = tally->greatest == 0;
    return (lc_statistics){all_nan ? NAN
                                   : lc_from_rank((int)(~tally->least_inverted ^ 0x80000000u)),
                           all_nan ? NAN : lc_from_rank((int)(tally->greatest ^ 0x80000000u)),
                           sum,
                           mean,
                           sqrt(variance < 0 ? 0 : variance),
                           isinf(mean) ? INFINITY : mean * mean + variance};
}

static wide whole_total(const lc_tally *tally, int i)
{
    return tally->totals[i][0] + ((wide)tally->totals[i][1] << 32);
}

/* A value is its rank less `bias`. Squares are taken about the mean's whole part, exactly, so that
 * nothing cancels in floating point. */
static lc_statistics of_integers(const lc_tally *tally, uint64_t count, int64_t bias)
{
    wide sum = whole_total(tally, 0),
         squares = whole_total(tally, 1) + (whole_total(tally, 2) << 32);
    wide middle = sum / count;
    double rest = (double)(sum % count) / (double)count;
    double spread = (double)(squares - 2 * middle * sum + count * middle * middle) / (double)count;
    double total = (double)((__int128)sum - (__int128)bias * count);
    return (lc_statistics){(double)((uint32_t)~tally->least_inverted - bias),
                           (double)((int64_t)tally->greatest - bias),
                           total,
                           total / (double)count,
                           sqrt(LC_MAX(spread - rest * rest, 0)),
                           (double)(squares - 2 * bias * sum + (wide)count * bias * bias) /
                               (double)count};
}

static lc_status measure_biased(lc_call *call, lc_node *image, int64_t bias, lc_statistics *out)
{
    const lc_tally *tallies =
        add_up(call, image, LC_SKELETON_STATS, image ? image->shape.channels * sizeof *tallies : 0);
    if (!tallies)
        return call->err->status;
    uint64_t count = (uint64_t)image->shape.width * image->shape.height;
    for (int c = 0; c < image->shape.channels; c++)
        out[c] = image->shape.type == LC_F32 ? of_reals(&tallies[c], (double)count)
                                             : of_integers(&tallies[c], count, bias);
    return LC_OK;
}

lc_status lc_measure(lc_call *call, lc_node *image, lc_statistics *out)
{
    return measure_biased(call, image, image->shape.type == LC_I32 ? 0x80000000 : 0, out);
}

lc_status lc_count_values(lc_call *call, lc_node *image, const uint64_t **out)
{
    lc_shape shape = image->shape;
    LC_TRY(lc_check_levels(call, shape.type));
    *out = add_up(call, image, LC_SKELETON_HISTOGRAM,
                  shape.channels * ((size_t)image->white + 1) * sizeof **out);
    return *out ? LC_OK : call->err->status;
}

/* |a - b|, exact for integers. An i32 result is that less 2^31, which its rank adds back. */
static lc_value distance(lc_point *p, lc_node *a, lc_node *b, int c)
{
    lc_expr *e = p->e;
    if (p->type == LC_I32) {
        lc_value first = lc_moved(p, a, c);
        return lc_emit2(e, LC_DISTANCE, first, lc_moved(p, b, c));
    }
    lc_value x = lc_sample(p, a, c), y = lc_sample(p, b, c);
    if (lc_is_int(e, x) || lc_is_int(e, y))
        return lc_emit1(e, LC_ABS,
                        lc_is_int(e, x) ? lc_emit2(e, LC_DIFFERENCE, x, y)
                                        : lc_emit2(e, LC_DIFFERENCE, y, x));
    lc_value gap = lc_emit1(e, LC_ABS, lc_emit2(e, LC_SUB, x, y));
    if (p->type != LC_F32)
        return gap;
    lc_value equal = lc_emit2(e, LC_EQ, x, y); /* infinities too */
    return lc_emit3(e, LC_SELECT, equal, lc_const(e, 0), gap);
}

lc_status lc_compare(lc_call *call, lc_comparison *out)
{
    lc_node *a = call->arg[0].image, *b = call->arg[1].image;
    int channels;
    LC_TRY(lc_match(call, call->arg, 2, &channels));
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, LC_MAX(a->shape.type, b->shape.type));
    for (int c = 0; c < channels; c++)
        lc_output(e, distance(&p, a, b, c));
    lc_statistics each[LC_MAX_CHANNELS] = {{0}};
    LC_TRY(measure_biased(call, lc_point_end(&p), 0, each));

    *out = (lc_comparison){0};
    for (int c = 0; c < channels; c++) {
        out->max = LC_MAX(out->max, each[c].max);
        out->mse += each[c].mean_square;
    }
    out->mse /= channels;
    double white = LC_MAX(a->white, b->white);
    out->max = isnan(out->mse) ? NAN : out->max;
    out->psnr = 10 * log10(white * white / out->mse);
    return LC_OK;
}
