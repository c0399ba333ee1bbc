#include "ops/objects/regions.h"

#include "lower/objects.h"
#include "ops/objects/label.h"
#include "ops/statistics/statistics.h"
#include "ops/statistics/totals.h"
#include "ops/transform.h"

static lc_status check_inputs(lc_call *call, const lc_arg *labels, const lc_node *image)
{
    lc_shape shape = labels->image->shape;
    LC_TRY(lc_check_one_channel(call, labels));
    if (lc_types[shape.type].is_float)
        return lc_refuse(call, "the labels must be u8, u16 or i32; got f32");
    if (image && (image->shape.width != shape.width || image->shape.height != shape.height))
        return lc_refuse(call, "the image is %dx%d, and must be %dx%d like the labels",
                         image->shape.width, image->shape.height, shape.width, shape.height);
    return LC_OK;
}

static lc_status count_labels(lc_call *call, lc_node *labels, size_t bytes_each, int *count)
{
    lc_statistics statistics;
    LC_TRY(lc_channel_statistics(call, labels, &statistics));
    *count = (int)LC_MAX(statistics.max, 0);
    if (*count > LC_MAX_SIDE)
        return lc_refuse(call, "the greatest label is %d, and at most %d can be listed", *count,
                         LC_MAX_SIDE);
    size_t bytes = *count * bytes_each;
    if (lc_check_memory_limit(&call->engine->counters, bytes, call->err) != LC_OK)
        return lc_fail(call->err, LC_ERR_MEMORY,
                       "out of memory: a list of %d labels takes about %zu bytes, which would pass "
                       "the memory_limit of %zu",
                       *count, bytes, call->engine->counters.memory_limit);
    return LC_OK;
}

lc_status lc_measure_regions(lc_call *call, const lc_arg *labels, const lc_arg *image,
                             size_t bytes_each, lc_records *out)
{
    static const int parts[] = {[LC_U8] = 1, [LC_U16] = 1, [LC_I32] = 2, [LC_F32] = LC_FLOAT_PARTS};
    LC_TRY(check_inputs(call, labels, image->image));
    lc_node *stored = lc_materialise(call, labels->image);
    if (!stored)
        return call->err->status;
    *out = (lc_records){{.parts = 1}};
    lc_totals_params *p = &out->params;
    if (image->image) {
        p->channels = image->image->shape.channels;
        p->parts = parts[image->image->shape.type];
    }
    LC_TRY(count_labels(call, stored, bytes_each, &p->labels));
    return p->labels == 0 ? LC_OK : lc_make_records(call, stored, image->image, out);
}

static void add_channel(lc_region_figures *figures, int c, int parts, const int64_t *sums,
                        const unsigned *maxima)
{
    bool is_float = parts == LC_FLOAT_PARTS;
    bool has_number = is_float ? maxima[LC_HIGHEST_RANK] != 0 : figures->area > 0;
    lc_type ranked_as = is_float ? LC_F32 : LC_I32;
    figures->min[c] = has_number ? lc_sample_of_rank(~maxima[LC_LOWEST_RANK], ranked_as) : NAN;
    figures->max[c] = has_number ? lc_sample_of_rank(maxima[LC_HIGHEST_RANK], ranked_as) : NAN;
    __int128 whole = 0;
    for (int k = parts - 1; k >= 0; k--)
        whole = whole * 65536 + sums[k];
    double sum = (double)whole;
    if (is_float) {
        unsigned magnitude = maxima[LC_MAGNITUDE];
        sum = isnan(lc_float(magnitude)) ? NAN
              : isinf(lc_float(magnitude))
                  ? figures->min[c] + figures->max[c]
                  : ldexp(sum, lc_exponent(magnitude) - 150 - LC_SPARE_BITS);
    }
    figures->sum[c] = sum;
    figures->mean[c] = sum / (double)figures->area;
}

lc_region_figures lc_figures_of(const lc_records *records, int label)
{
    const lc_totals_params *p = &records->params;
    int64_t sums[LC_MOST_SUMS];
    unsigned maxima[LC_MOST_MAXIMA];
    lc_read_record(records, label, sums, maxima);
    lc_region_figures figures = {.area = sums[LC_SUM_AREA], .centroid = {NAN, NAN}};
    if (figures.area > 0) {
        int x = (int)~maxima[LC_MOST_LEFT], y = (int)~maxima[LC_MOST_TOP];
        figures.box = (lc_rect){x, y, (int)maxima[LC_MOST_RIGHT] - x + 1,
                                (int)maxima[LC_MOST_BOTTOM] - y + 1};
        for (int axis = 0; axis < 2; axis++)
            figures.centroid[axis] = (double)sums[LC_SUM_X + axis] / (double)figures.area;
    }
    for (int c = 0; c < p->channels; c++)
        add_channel(&figures, c, p->parts, sums + LC_SUM_SAMPLES + c * p->parts,
                    maxima + LC_MOST_SAMPLES + c * LC_CHANNEL_MAXIMA(p->parts));
    return figures;
}

lc_status lc_give_areas(lc_call *call, lc_node *labels, int count, lc_node *counted)
{
    enum { MOST_OBJECTS = 500000000 }; /* so that an int holds the size of the tally's one row */
    lc_node *inputs[] = {labels, counted};
    for (int i = 0; i < 2; i++)
        if (inputs[i]->shape.type != LC_I32 || inputs[i]->shape.channels != 1)
            return lc_refuse(call, "labels must have one channel of i32");
    if (count > MOST_OBJECTS)
        return lc_refuse(call, "there are %d objects, and the most is %d", count, MOST_OBJECTS);
    const lc_totals_params params = {.labels = count, .parts = 1, .is_tally = true};
    return lc_add_result(call, lc_add_transform(call, &lc_transform_areas, &params, sizeof params,
                                                labels->shape, inputs, 2));
}
