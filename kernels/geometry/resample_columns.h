/* Fills the table of `columns` (see filters/filter.h) with a resize's weights. The table starts as
 * zeros, and there is an item for each result row. */
#ifndef LC_KERNELS_GEOMETRY_RESAMPLE_COLUMNS_H
#define LC_KERNELS_GEOMETRY_RESAMPLE_COLUMNS_H

#include "filters/filter.h"
#include "geometry/axis.h"

typedef struct {
    lc_axis_part down;
    int group_rows; /* the input rows that each group has room for */
    int combine;    /* an lc_combine */
} lc_resample_columns_numbers;

/* A lane rounds this many adjacent weights in turn. */
#define LC_WEIGHTS_IN_TURN 8

/* Rounds a pixel's weights to floats, which lie LC_TAP_GROUP apart.
 *
 * Sums in doubles would show it if those floats did not add up to 1. So for them, each rounding
 * error is carried to the next weight of its turn. What is left over from all the turns goes to the
 * smaller of the two outermost weights, which as a float has the finest steps. */
LC_INLINE void lc_round_column_weights(const lc_axis_pixel *pixel, int carries, float *out,
                                       lc_team team)
{
    double normaliser = lc_axis_normaliser(pixel, team);
    int taps = pixel->end - pixel->first;
    long long left_over = 0;
    for (int turn = team.lane * LC_WEIGHTS_IN_TURN; turn < taps;
         turn += team.lanes * LC_WEIGHTS_IN_TURN) {
        double error = 0;
        for (int i = turn; i < turn + LC_WEIGHTS_IN_TURN && i < taps; i++) {
            double exact = lc_axis_weight(pixel, pixel->first + i) * normaliser;
            float rounded = exact == 0 ? 0 : (float)(exact + error);
            error += carries ? exact - rounded : 0;
            out[i * LC_TAP_GROUP] = rounded;
        }
        left_over += (long long)(error * LC_FIXED_ONE);
    }
    if (!carries)
        return;
    left_over = lc_team_sum(team, left_over);
    double first = lc_axis_weight(pixel, pixel->first),
           last = lc_axis_weight(pixel, pixel->end - 1);
    int smaller = fabs(first) <= fabs(last) ? 0 : taps - 1;
    float *weight = out + smaller * LC_TAP_GROUP;
    if (smaller / LC_WEIGHTS_IN_TURN % team.lanes == team.lane) /* this lane wrote it */
        *weight = (float)(*weight + (double)left_over / LC_FIXED_ONE);
}

LC_INLINE void lc_fill_resample_columns(const void *numbers, void *table, int y, lc_team team)
{
    const lc_resample_columns_numbers *own = (const lc_resample_columns_numbers *)numbers;
    const lc_axis_part *down = &own->down;
    int group = y / LC_TAP_GROUP, place = y % LC_TAP_GROUP;
    int groups = (down->results + LC_TAP_GROUP - 1) / LC_TAP_GROUP;
    int first = lc_axis_first(&down->axis, down->first_result + y - place);
    lc_axis_pixel pixel = lc_axis_pixel_at(&down->axis, down->first_result + y);
    lc_tap_range range = {first - down->first_input, pixel.end - down->first_input,
                          4 * groups + group * own->group_rows * LC_TAP_GROUP};
    if (team.lane == 0 && (place == LC_TAP_GROUP - 1 || y == down->results - 1))
        ((lc_tap_range *)table)[group] = range;
    float *weights = (float *)table + range.weights + (pixel.first - first) * LC_TAP_GROUP + place;
    lc_round_column_weights(&pixel, own->combine == LC_DOUBLE_SUM, weights, team);
}

#endif
