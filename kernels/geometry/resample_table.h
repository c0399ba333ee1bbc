/* Fills the table that resample.h describes. There is an item for each result row, and then one for
 * each result column. */
#ifndef LC_KERNELS_GEOMETRY_RESAMPLE_TABLE_H
#define LC_KERNELS_GEOMETRY_RESAMPLE_TABLE_H

#include "geometry/axis.h"
#include "geometry/resample.h"

typedef struct {
    lc_axis_part across, down;
    lc_resample params;
} lc_resample_numbers;

/* When shrinking, result row y owns one place in the sets of weights. It writes that place up to
 * the input row where the next owner starts, so that the rows between them get zeros. */
LC_INLINE void lc_fill_resample_row(const lc_resample_numbers *numbers, void *table, int y,
                                    lc_team team)
{
    const lc_axis_part *down = &numbers->down;
    int held = numbers->params.held_rows, shrinks = numbers->params.shrinks;
    int stride = (held + 3) / 4 * 4, sets = 4 * down->results, index = down->first_result + y;
    lc_axis_pixel pixel = lc_axis_pixel_at(&down->axis, index);
    double normaliser = lc_axis_normaliser(&pixel, team);
    int first = pixel.first - down->first_input;
    lc_tap_range range = {first, pixel.end - down->first_input,
                          sets + (shrinks ? first : y) * stride, y < held ? 0 : y - held + 1};
    if (team.lane == 0)
        ((lc_tap_range *)table)[y] = range;

    int from = shrinks && y < held ? 0 : first, to = first + held;
    if (shrinks)
        to = y + held < down->results ? lc_axis_first(&down->axis, index + held) - down->first_input
                                      : down->inputs;
    for (int i = from + team.lane; i < to; i += team.lanes)
        ((float *)table)[shrinks ? sets + i * stride + y % held : range.weights + i - first] =
            (float)(lc_axis_weight(&pixel, down->first_input + i) * normaliser);
}

LC_INLINE void lc_fill_resample_column(const lc_resample_numbers *numbers, void *table, int x,
                                       lc_team team)
{
    const lc_axis_part *across = &numbers->across;
    lc_axis_pixel pixel = lc_axis_pixel_at(&across->axis, across->first_result + x);
    double normaliser = lc_axis_normaliser(&pixel, team);
    int start = (pixel.first - across->first_input) / 4 * 4;
    if (team.lane == 0)
        ((int *)table)[numbers->params.starts + x] = start;
    float *groups = (float *)table + numbers->params.across;
    for (int tap = team.lane; tap < 4 * numbers->params.groups; tap += team.lanes)
        groups[4 * (tap / 4 * across->results + x) + tap % 4] =
            (float)(lc_axis_weight(&pixel, across->first_input + start + tap) * normaliser);
}

LC_INLINE void lc_fill_resample(const void *numbers, void *table, int item, lc_team team)
{
    const lc_resample_numbers *own = (const lc_resample_numbers *)numbers;
    if (item < own->down.results)
        lc_fill_resample_row(own, table, item, team);
    else
        lc_fill_resample_column(own, table, item - own->down.results, team);
}

#endif
