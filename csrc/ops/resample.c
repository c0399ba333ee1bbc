/* Lays a resize's weights out as the skeletons read them: see lc_resample and lc_filter. */
#include "ops/resample.h"

#include "ops/geometry.h"

/* Past this many taps a span holds too few result pixels. */
enum { MAX_FUSED_TAPS = 160, MAX_TILE = 512 };

/* The weights of a result pixel that has at most MAX_FUSED_TAPS. */
static void few_weights(const lc_axis *axis, int index, int first, int end, float *out)
{
    double exact[MAX_FUSED_TAPS];
    lc_axis_weights(axis, index, first, end, exact);
    lc_round_weights(exact, end - first, LC_SUM, out);
}

static void lay_out_down(const lc_axis *axis, const lc_resample *plan, void *table)
{
    lc_reach *reaches = table;
    int stride = LC_ROUND_UP(plan->live, 4), start = 4 * axis->result;
    float weights[MAX_FUSED_TAPS];
    for (int y = 0, oldest = 0; y < axis->result; y++) {
        lc_reach *reach = &reaches[y];
        lc_axis_reach(axis, y, &reach->first, &reach->end);
        few_weights(axis, y, reach->first, reach->end, weights);
        while (reaches[oldest].end <= reach->first)
            oldest++;
        reach->oldest = oldest;
        reach->weights = start + (plan->shrinks ? reach->first : y) * stride;
        for (int i = 0; i < reach->end - reach->first; i++) {
            int at = reach->weights + (plan->shrinks ? i * stride + y % plan->live : i);
            ((float *)table)[at] = weights[i];
        }
    }
}

static int count_groups(const lc_axis *axis)
{
    int groups = 1;
    for (int x = 0, first, end; x < axis->result; x++) {
        lc_axis_reach(axis, x, &first, &end);
        groups = LC_MAX(groups, LC_DIV_UP(end, 4) - first / 4);
    }
    return groups;
}

static void lay_out_across(const lc_axis *axis, const lc_resample *plan, void *table)
{
    float weights[MAX_FUSED_TAPS];
    for (int x = 0, first, end; x < axis->result; x++) {
        lc_axis_reach(axis, x, &first, &end);
        few_weights(axis, x, first, end, weights);
        ((int *)table)[plan->starts + x] = first / 4 * 4;
        for (int i = 0, tap = first % 4; i < end - first; i++, tap++)
            ((float *)table)[plan->across + 4 * (tap / 4 * axis->result + x) + tap % 4] =
                weights[i];
    }
}

static bool tiles_fit(const int *starts, int width, int tile, int groups, int channels)
{
    int run = LC_RESAMPLE_RUN(channels);
    for (int left = 0; left < width; left += tile) {
        int end = starts[LC_MIN(left + tile, width) - 1] + 4 * groups;
        if (end - starts[left] / run * run > LC_RESAMPLE_SPAN(channels))
            return false;
    }
    return true;
}

/* A result that `widens` is stored in vectors, so its tiles start on whole ones. */
static int widest_tile(const lc_axis *axis, const int *starts, int groups, int channels)
{
    int tile =
        (int)LC_MIN(LC_RESAMPLE_SPAN(channels) * (double)axis->result / axis->length + 1, MAX_TILE);
    int step = 2 * axis->result > axis->length ? 32 : 1;
    tile = tile / step * step;
    while (!tiles_fit(starts, axis->result, tile, groups, channels))
        tile -= step;
    return tile;
}

static lc_node *in_one_pass(lc_call *call, const lc_summand *summand, const lc_axis *across,
                            const lc_axis *down)
{
    lc_skeleton skeleton = summand->skeleton;
    lc_resample *plan = &skeleton.resample;
    skeleton.kind = LC_SKELETON_RESAMPLE;
    *plan = (lc_resample){.shrinks = lc_axis_shrinks(down),
                          .live = lc_filter_taps(down->filter),
                          .rows_per_row = (float)(down->length / down->result),
                          .groups = count_groups(across),
                          .widens = 2 * across->result > across->length};
    plan->starts = 4 * down->result + LC_MAX(down->size, down->result) * LC_ROUND_UP(plan->live, 4);
    plan->across = plan->starts + LC_ROUND_UP(across->result, 4);
    size_t words = plan->across + (size_t)4 * plan->groups * across->result;
    lc_node *stored;
    void *table = lc_table_begin(call, summand->input, words, &stored);
    if (!table)
        return NULL;
    lay_out_down(down, plan, table);
    lay_out_across(across, plan, table);
    plan->tile = widest_tile(across, (int *)table + plan->starts, plan->groups,
                             summand->image->shape.channels);
    lc_node *inputs[] = {summand->input, lc_table_end(call, stored, table)};
    return lc_skeleton_node(call, &skeleton, lc_sums_shape(summand, across->result, down->result),
                            inputs, 2);
}

/* The input rows that a group of result rows reaches. */
static lc_reach group_reach(const lc_axis *axis, int group)
{
    lc_reach reach = {0};
    int last = LC_MIN((group + 1) * LC_TAP_GROUP, axis->result) - 1;
    lc_axis_reach(axis, group * LC_TAP_GROUP, &reach.first, &(int){0});
    lc_axis_reach(axis, last, &(int){0}, &reach.end);
    return reach;
}

static void lay_out_groups(const lc_axis *axis, int groups, lc_combine combine, void *table,
                           double *exact, float *weights)
{
    for (int g = 0, at = 4 * groups; g < groups; g++) {
        lc_reach reach = group_reach(axis, g);
        reach.weights = at;
        ((lc_reach *)table)[g] = reach;
        at += (reach.end - reach.first) * LC_TAP_GROUP;
        for (int y = g * LC_TAP_GROUP; y < LC_MIN((g + 1) * LC_TAP_GROUP, axis->result); y++) {
            int first, end;
            lc_axis_reach(axis, y, &first, &end);
            lc_axis_weights(axis, y, first, end, exact);
            lc_round_weights(exact, end - first, combine, weights);
            for (int i = first; i < end; i++)
                ((float *)
                     table)[reach.weights + (i - reach.first) * LC_TAP_GROUP + y % LC_TAP_GROUP] =
                    weights[i - first];
        }
    }
}

static lc_node *down_columns(lc_call *call, const lc_summand *summand, lc_node *input,
                             const lc_axis *axis)
{
    int groups = LC_DIV_UP(axis->result, LC_TAP_GROUP), taps = lc_axis_taps(axis);
    size_t words = 4 * groups;
    for (int g = 0; g < groups; g++)
        words += (size_t)(group_reach(axis, g).end - group_reach(axis, g).first) * LC_TAP_GROUP;
    lc_node *stored;
    void *table = lc_table_begin(call, input, words, &stored);
    double *exact = table ? lc_scratch(call, taps, sizeof *exact) : NULL;
    float *weights = exact ? lc_scratch(call, taps, sizeof *weights) : NULL;
    if (!weights)
        return NULL;
    lc_combine combine = lc_sum_for(summand, taps);
    lay_out_groups(axis, groups, combine, table, exact, weights);
    lc_skeleton skeleton = {.kind = LC_SKELETON_COLUMNS,
                            .finite = summand->skeleton.finite,
                            .border = {LC_REPLICATE, input->shape.width, input->shape.height},
                            .filter = {.combine = combine, .y_radius = taps / 2}};
    lc_node *inputs[] = {input, lc_table_end(call, stored, table)};
    return lc_skeleton_node(call, &skeleton,
                            lc_sums_shape(summand, input->shape.width, axis->result), inputs, 2);
}

/* A steep reduction, or one in doubles, goes down the columns twice, turning the image between. A
 * side that shrinks goes first, so that nothing between is larger than both the input and the
 * result. */
lc_node *lc_resample_sums(lc_call *call, const lc_summand *summand, const lc_axis *across,
                          const lc_axis *down)
{
    int taps = LC_MAX(lc_axis_taps(across), lc_axis_taps(down));
    if (taps <= MAX_FUSED_TAPS && lc_sum_for(summand, taps) == LC_SUM)
        return in_one_pass(call, summand, across, down);
    if (!lc_axis_shrinks(down)) {
        lc_node *narrow = down_columns(call, summand, lc_transpose(call, summand->input), across);
        return down_columns(call, summand, lc_transpose(call, narrow), down);
    }
    lc_node *low = down_columns(call, summand, summand->input, down);
    return lc_transpose(call, down_columns(call, summand, lc_transpose(call, low), across));
}
