#include "ops/objects/records.h"

#include "lower/objects.h"
#include "ops/transform.h"

/* How many bytes hold any number from 0 to `most`. */
static uint8_t bytes_for(uint64_t most)
{
    return (uint8_t)LC_DIV_UP(64 - __builtin_clzll(most | 1), 8);
}

/* Sums may be negative, so they keep a bit for the sign. */
static void size_sums(lc_records *records, lc_shape shape, lc_type samples)
{
    uint64_t twice = 2 * (uint64_t)shape.width * shape.height;
    uint8_t *bytes = records->sum_bytes;
    memset(bytes, bytes_for(twice * (samples == LC_U8 ? 0xff : 0xffff)), LC_MOST_SUMS);
    bytes[LC_SUM_AREA] = bytes_for(twice);
    bytes[LC_SUM_X] = bytes_for(twice / 2 * shape.width); /* the mean x is under half the width */
    bytes[LC_SUM_Y] = bytes_for(twice / 2 * shape.height);
}

/* The maximum at `index` is `zero` with only its low bytes changed. */
static void size_maximum(lc_records *records, int index, uint8_t bytes, unsigned zero)
{
    records->maximum_bytes[index] = bytes;
    records->high_bits[index] = (unsigned)((uint64_t)zero >> 8 * bytes << 8 * bytes);
}

static void size_maxima(lc_records *records, lc_shape shape, lc_type samples)
{
    size_maximum(records, LC_MOST_LEFT, bytes_for(shape.width - 1), ~0u);
    size_maximum(records, LC_MOST_TOP, bytes_for(shape.height - 1), ~0u);
    size_maximum(records, LC_MOST_RIGHT, bytes_for(shape.width - 1), 0);
    size_maximum(records, LC_MOST_BOTTOM, bytes_for(shape.height - 1), 0);
    for (int c = 0; records->params.parts == 1 && c < records->params.channels; c++) {
        int first = LC_MOST_SAMPLES + c * LC_CHANNEL_MAXIMA(1);
        uint8_t bytes = samples == LC_U8 ? 1 : 2;
        size_maximum(records, first + LC_LOWEST_RANK, bytes, ~lc_rank_of_int(0));
        size_maximum(records, first + LC_HIGHEST_RANK, bytes, lc_rank_of_int(0));
    }
}

/* A row for each label, with no padding, so that they move in one piece. */
static lc_shape shape_of_rows(const lc_totals_params *p, int bytes)
{
    return (lc_shape){LC_ROUND_UP(bytes, 16) / 4, p->labels, 1, LC_I32};
}

static void keep_bytes(lc_trim_params *trim, int *count, unsigned first, int bytes)
{
    for (int k = 0; k < bytes; k++, ++*count)
        trim->offsets[*count / 4] |= (first + k) << *count % 4 * 8;
}

static lc_node *add_trimming(lc_call *call, lc_node *whole, const lc_records *records)
{
    const lc_totals_params *p = &records->params;
    int sums = LC_SUMS(p->channels, p->parts), count = 0;
    lc_trim_params trim = {{0}};
    for (int i = 0; i < sums; i++)
        keep_bytes(&trim, &count, 8 * i, records->sum_bytes[i]);
    for (int i = 0; i < LC_MAXIMA(p->channels, p->parts); i++)
        keep_bytes(&trim, &count, 8 * sums + 4 * i, records->maximum_bytes[i]);
    return lc_add_transform(call, &lc_transform_trim, &trim, sizeof trim, shape_of_rows(p, count),
                            &whole, 1);
}

lc_status lc_make_records(lc_call *call, lc_node *labels, lc_node *image, lc_records *records)
{
    const lc_totals_params *p = &records->params;
    memset(records->sum_bytes, 8, LC_MOST_SUMS);
    for (int i = 0; i < LC_MOST_MAXIMA; i++)
        size_maximum(records, i, 4, 0);
    int bytes = 8 * LC_SUMS(p->channels, p->parts) + 4 * LC_MAXIMA(p->channels, p->parts);
    lc_node *rows =
        lc_add_transform(call, &lc_transform_totals, p, sizeof *p, shape_of_rows(p, bytes),
                         (lc_node *[]){labels, image}, image ? 2 : 1);
    if (!labels->device->is_host) {
        lc_type samples = image ? image->shape.type : LC_U8;
        size_sums(records, labels->shape, samples);
        size_maxima(records, labels->shape, samples);
        rows = add_trimming(call, rows, records);
    }
    if (!(rows = lc_materialise(call, lc_to_device(call, rows, call->engine->cpu))))
        return call->err->status;
    records->rows = lc_node_pixels(rows);
    return LC_OK;
}

/* Reads a little-endian number, and moves past it. */
static uint64_t take(const uint8_t **at, int bytes)
{
    uint64_t number = 0;
    for (int k = 0; k < bytes; k++)
        number |= (uint64_t)(*at)[k] << 8 * k;
    *at += bytes;
    return number;
}

void lc_read_record(const lc_records *records, int label, int64_t *sums, unsigned *maxima)
{
    const lc_totals_params *p = &records->params;
    const uint8_t *at = lc_row(&records->rows, label - 1);
    for (int i = 0; i < LC_SUMS(p->channels, p->parts); i++) {
        uint64_t sign = (uint64_t)1 << (8 * records->sum_bytes[i] - 1);
        sums[i] = (int64_t)((take(&at, records->sum_bytes[i]) ^ sign) - sign);
    }
    for (int i = 0; i < LC_MAXIMA(p->channels, p->parts); i++)
        maxima[i] = records->high_bits[i] | (unsigned)take(&at, records->maximum_bytes[i]);
}
