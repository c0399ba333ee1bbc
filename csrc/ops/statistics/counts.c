#include "ops/statistics/counts.h"

#include <float.h>

#include "lower/statistics.h"
#include "ops/statistics/statistics.h"

static lc_node *add_counting(lc_call *call, lc_measured pixels, const lc_counting *counting)
{
    size_t size = sizeof(uint64_t) * pixels.image->shape.channels * counting->counters;
    return lc_add_reduction(call, pixels, &lc_transform_histogram, counting, sizeof *counting,
                            size);
}

static lc_counting by_level(const lc_node *image)
{
    return (lc_counting){LC_BY_LEVEL, lc_types[image->shape.type].levels};
}

lc_node *lc_add_histogram(lc_call *call, lc_measured pixels)
{
    lc_counting counting = by_level(pixels.image);
    return add_counting(call, pixels, &counting);
}

lc_status lc_count(lc_call *call, lc_measured pixels, const lc_counting *counting,
                   const uint64_t **out)
{
    *out = lc_read_totals(call, add_counting(call, pixels, counting),
                          pixels.image->shape.type == LC_U8);
    return *out ? LC_OK : call->err->status;
}

lc_status lc_count_values(lc_call *call, lc_measured pixels, const uint64_t **out)
{
    LC_TRY(lc_check_levels(call, pixels.image->shape.type));
    lc_counting counting = by_level(pixels.image);
    return lc_count(call, pixels, &counting, out);
}

/* The scale is rounded upwards, so that a sample on the edge between two bins is in the upper. */
static lc_counting by_bin(int bins, const double range[2])
{
    double scale = fmin(bins / (range[1] - range[0]) * (1 + 4 * DBL_EPSILON), DBL_MAX);
    return (lc_counting){LC_BY_BIN, bins, range[0], range[1], scale};
}

lc_status lc_count_bins(lc_call *call, lc_measured pixels, int bins, const double range[2],
                        const uint64_t **out)
{
    lc_counting counting = by_bin(bins, range);
    lc_shape shape = pixels.image->shape;
    int levels = lc_types[shape.type].levels;
    if (!levels)
        return lc_count(call, pixels, &counting, out);
    const uint64_t *of_level;
    LC_TRY(lc_count_values(call, pixels, &of_level));
    uint64_t *counts = lc_scratch(call, (size_t)shape.channels * bins, sizeof *counts);
    if (!(*out = counts))
        return call->err->status;
    for (int v = 0; v < levels; v++) {
        unsigned bin = lc_bin_of(&counting, v);
        for (int c = 0; bin != LC_NO_COUNTER && c < shape.channels; c++)
            counts[c * bins + bin] += of_level[c * levels + v];
    }
    return LC_OK;
}

lc_status lc_usual_range(lc_call *call, lc_measured pixels, double range[2])
{
    lc_shape shape = pixels.image->shape;
    range[0] = 0;
    if ((range[1] = lc_types[shape.type].levels) > 0)
        return LC_OK;
    lc_statistics each[LC_MAX_CHANNELS];
    LC_TRY(lc_masked_statistics(call, pixels, each));
    double low = NAN, high = NAN;
    for (int c = 0; c < shape.channels; c++) {
        low = fmin(low, each[c].min);
        high = fmax(high, each[c].max);
    }
    if (isinf(low) || isinf(high))
        return lc_refuse(call, "the image has an infinite sample, so it needs a range");
    double margin = low == high ? fmax(0.5, fabs(low) * FLT_EPSILON * FLT_EPSILON) : 0;
    range[0] = isnan(low) ? 0 : low - margin;
    range[1] = isnan(low) ? 1 : high + margin;
    return LC_OK;
}

/* The samples on one side of a level. Counts are floats, as in scikit-image: neighbouring u16
 * levels split so nearly alike that its rounding decides between them. */
typedef struct {
    float count;
    double sum;
} side;

static side with_level(side before, uint64_t count, int v)
{
    return (side){before.count + (float)count, before.sum + (double)(float)count * v};
}

/* Of the splits after each value present, the first with the most variance between its sides.
 * `above` has room for a side for each level. */
static double best_split(const uint64_t *counts, int levels, side *above)
{
    side total = {0}, below = {0};
    for (int v = levels - 1; v >= 0; v--) {
        if (counts[v] != 0) {
            *above++ = total;
            total = with_level(total, counts[v], v);
        }
    }
    double level = NAN, best = -1;
    for (int v = 0; v < levels; v++) {
        if (counts[v] == 0)
            continue;
        below = with_level(below, counts[v], v);
        above--;
        double gap = above->count > 0 ? below.sum / below.count - above->sum / above->count : 0;
        double variance = (double)(below.count * above->count) * (gap * gap);
        if (variance > best) {
            best = variance;
            level = v;
        }
    }
    return level;
}

lc_status lc_otsu_level(lc_call *call, lc_measured pixels, double *out)
{
    int colours = lc_colour_channels(call, pixels.image);
    if (colours > 1)
        return lc_refuse(call,
                         "the image has %d channels of colour, and Otsu's level needs 1: take "
                         "greyscale or a channel first",
                         colours);
    const uint64_t *counts;
    LC_TRY(lc_count_values(call, pixels, &counts));
    int levels = lc_types[pixels.image->shape.type].levels;
    side *above = lc_scratch(call, levels, sizeof *above);
    if (!above)
        return call->err->status;
    *out = best_split(counts, levels, above);
    return LC_OK;
}
