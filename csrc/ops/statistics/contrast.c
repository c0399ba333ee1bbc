/* `equalize` and `stretch` spread each colour channel over the whole range. Each measures the image
 * when it is called, and returns a lazy point operation. */
#include "ops/statistics/statistics.h"

/* Fills channel c of the look-up table from that channel's histogram, `counts`. An entry is the
 * cumulative count, scaled so that the least value present becomes 0. A channel with only one value
 * stays as it is. */
static void fill_equalizer(const uint64_t *counts, const lc_pixels *table, int c, uint64_t pixels)
{
    int levels = table->shape.width;
    uint64_t darkest_count = 0, so_far = 0;
    for (int v = 0; v < levels; v++) {
        darkest_count = darkest_count ? darkest_count : counts[v];
        so_far += counts[v];
        double level = darkest_count == pixels ? v
                                               : (double)(so_far - darkest_count) * (levels - 1) /
                                                     (double)(pixels - darkest_count);
        lc_sample_set(table->data, table->shape.type, v * table->shape.channels + c, level);
    }
}

/* Copies the image's alpha, if the program has left that channel out, and adds the result. */
static lc_status finish_with_alpha(lc_point *p, lc_node *image)
{
    if (p->e->output_count < image->shape.channels)
        lc_add_output(p->e, lc_sample_as_type(p, image, image->shape.channels - 1));
    return lc_add_result(p->call, lc_point_end(p));
}

static lc_status equalize(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    const uint64_t *counts;
    LC_TRY(lc_count_values(call, image, &counts));
    lc_shape shape = {lc_types[image->shape.type].levels, 1, lc_colour_channels(call, image),
                      lc_result_type(call, image->shape.type)};
    lc_pixels entries = {shape, lc_scratch(call, 1, lc_row_size(shape)), lc_row_size(shape)};
    for (int c = 0; entries.data && c < shape.channels; c++)
        fill_equalizer(counts + c * shape.width, &entries, c,
                       (uint64_t)image->shape.width * image->shape.height);
    lc_node *table = entries.data ? lc_upload(call, image->device, &entries) : NULL;
    if (!table)
        return call->err->status;
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, shape.type);
    for (int c = 0; c < shape.channels; c++)
        lc_add_output(e, lc_look_up(&p, table, lc_sample(&p, image, c), c));
    return finish_with_alpha(&p, image);
}

const lc_op lc_op_equalize = {
    {.name = "equalize",
     .doc =
         "Flattens the histogram of each colour channel of a u8 or u16 image. It reads the image "
         "now. Leaves alpha alone.",
     .params = {LC_SELF},
     .options = {LC_TYPE_OPTION, LC_ALPHA_OPTION}},
    equalize};

static lc_status stretch(lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_statistics each[LC_MAX_CHANNELS];
    LC_TRY(lc_channel_statistics(call, image, each));
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, lc_result_type(call, image->shape.type));
    for (int c = 0; c < lc_colour_channels(call, image); c++) {
        float least = (float)each[c].min, range = (float)each[c].max - least;
        bool spreads = range > 0 && isfinite(range);
        lc_value v = lc_sample(&p, image, c);
        v = lc_emit2(e, LC_SUB, v, lc_param(e, spreads ? least : 0));
        v = lc_emit2(e, LC_DIV, v, lc_param(e, spreads ? range : 1));
        lc_put_channel(&p, lc_emit2(e, LC_MUL, v, lc_param(e, spreads ? lc_white(image) : 1)));
    }
    return finish_with_alpha(&p, image);
}

const lc_op lc_op_stretch = {
    {.name = "stretch",
     .doc = "Scales each colour channel so that its least value becomes 0 and its greatest white; "
            "one with no finite range stays as it is. It reads the image now. Leaves alpha alone.",
     .params = {LC_SELF},
     .options = {LC_TYPE_OPTION, LC_ALPHA_OPTION}},
    stretch};
