/* Fills the table of a u8 resize, which fixed/separable.h describes. There is an item for each
 * result column and then for each result row; on a GPU, both are rounded up to whole tiles. */
#ifndef LC_KERNELS_FIXED_RESIZE_TABLE_H
#define LC_KERNELS_FIXED_RESIZE_TABLE_H

#include "fixed/separable.h"
#include "geometry/axis.h"
#include "math/arith.h"

typedef struct {
    lc_axis_part part;
    lc_fixed_axis layout;
    int items;
    int alignment; /* of a tile's start; 0 for the CPU's table, which has no tiles */
} lc_fixed_resize_axis;

typedef struct {
    lc_fixed_resize_axis axis[2]; /* across, and down */
} lc_fixed_resize_numbers;

LC_INLINE void lc_put_resize_weight(const lc_fixed_resize_axis *own, int is_down, void *table,
                                    int index, int tap, int weight)
{
    const lc_fixed_axis *layout = &own->layout;
    int *weights = (int *)table + layout->weights;
    if (own->alignment) {
        weights += index / LC_FIXED_TILE * lc_fixed_steps(layout) * LC_FIXED_STEP_WORDS;
        lc_fixed_put((unsigned char *)weights, is_down, index % LC_FIXED_TILE, tap, weight);
    } else {
        ((short *)(weights + index * (layout->taps / 2)))[tap] = (short)weight;
    }
}

/* Each weight is rounded to the nearest whole number. The tap under the pixel's centre then takes
 * whatever makes them add up to 2^bits. */
LC_INLINE void lc_fill_fixed_resize(const void *numbers, void *table, int item, lc_team team)
{
    const lc_fixed_resize_axis *axes = ((const lc_fixed_resize_numbers *)numbers)->axis;
    int is_down = item >= axes[0].items, index = is_down ? item - axes[0].items : item;
    const lc_fixed_resize_axis own = is_down ? axes[1] : axes[0];
    const lc_axis_part *part = &own.part;
    lc_axis_pixel pixel = lc_axis_pixel_at(
        &part->axis, part->first_result + (index < part->results ? index : part->results - 1));

    int start = pixel.first - part->first_input, taps = own.layout.taps, place = index;
    if (own.alignment) {
        place = index / LC_FIXED_TILE;
        start = lc_axis_first(&part->axis, part->first_result + place * LC_FIXED_TILE);
        start = (start - part->first_input) & -own.alignment;
        taps = own.layout.groups * LC_FIXED_TILE;
    }
    if (team.lane == 0 && (!own.alignment || index % LC_FIXED_TILE == 0))
        ((int *)table)[own.layout.starts + place] = start;

    int first = part->first_input + start, whole = 1 << own.layout.bits;
    int centre = lc_iclamp((int)pixel.centre, pixel.first, pixel.end - 1) - first;
    double unit = lc_axis_normaliser(&pixel, team) * whole;
    long long others = 0;
    for (int tap = team.lane; tap < taps; tap += team.lanes) {
        if (tap == centre)
            continue;
        int weight = (int)floor(lc_axis_weight(&pixel, first + tap) * unit + 0.5);
        lc_put_resize_weight(&own, is_down, table, index, tap, weight);
        others += weight;
    }
    others = lc_team_sum(team, others);
    if (team.lane == 0)
        lc_put_resize_weight(&own, is_down, table, index, centre, whole - (int)others);
}

#endif
