#include "skeletons/geometry/axis.h"

#include "base/shape.h"
#include "skeletons/filters/weights.h"

lc_axis lc_make_axis(lc_resize_filter filter, int size, int result, double start, double length)
{
    int taps = filter == LC_LANCZOS ? 6 : filter == LC_BICUBIC ? 4 : filter == LC_BILINEAR ? 2 : 1;
    return (lc_axis){filter, size, result, taps, start, length};
}

/* Each result pixel has a weight, and so has each input pixel that the result shows. */
size_t lc_axis_least_weights(const lc_axis *axis)
{
    return axis->filter == LC_NEAREST ? 0 : (size_t)LC_MAX(axis->length, axis->result);
}

static double stretch(const lc_axis *axis)
{
    return LC_MAX(axis->length / axis->result, 1);
}

int lc_axis_taps(const lc_axis *axis)
{
    return (int)LC_MIN(ceil(axis->filter_taps * stretch(axis)) + 1, axis->size);
}

/* Converts a coordinate in the result to one in the input. Multiplying before dividing avoids a
 * rounding error wherever the answer can be exact. */
static double in_input(const lc_axis *axis, double place)
{
    return axis->start + place * axis->length / axis->result;
}

static void find_tap_range(const lc_axis *axis, int index, int *first, int *end)
{
    double half = axis->filter_taps / 2.0, centre = index + 0.5, from, to;
    if (lc_axis_shrinks(axis)) {
        from = floor(in_input(axis, centre - half) + 0.5);
        to = floor(in_input(axis, centre + half) + 0.5);
    } else {
        from = floor(in_input(axis, centre) - half + 0.5);
        to = from + 2 * half;
    }
    *first = (int)LC_MAX(0, LC_MIN(from, axis->size - 1));
    *end = (int)LC_MAX(*first + 1, LC_MIN(to, axis->size));
}

void lc_axis_footprint(const lc_axis *axis, int index, int count, int *first, int *end)
{
    find_tap_range(axis, index, first, &(int){0});
    find_tap_range(axis, index + count - 1, &(int){0}, end);
}

lc_tap_range lc_axis_tap_range(const lc_axis_part *part, int index)
{
    int first, end;
    find_tap_range(part->axis, part->first_result + index, &first, &end);
    return (lc_tap_range){first - part->first_input, end - part->first_input};
}

/* The filter at a distance of d; `third` is the sine of a third of pi d. */
static double weight_at(lc_resize_filter filter, double d, double third)
{
    double angle = M_PI / 3 * d;
    d = fabs(d);
    switch (filter) {
    case LC_BILINEAR: return 1 - d;
    case LC_BICUBIC:
        return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((-0.5 * d + 2.5) * d - 4) * d + 2;
    case LC_LANCZOS:
        return d < 1e-6 ? 1 : (3 - 4 * third * third) * third * third / (3 * angle * angle);
    default: return 1;
    }
}

/* The normalised weights of input pixels `first` to `end` for result pixel `index`. The angles of
 * Lanczos are evenly spaced, so each sine comes from rotating the one before, which is far quicker
 * than calling sin. */
static void exact_weights(const lc_axis *axis, int index, int first, int end, double *weights)
{
    double spacing = 1 / stretch(axis), d = (first + 0.5 - in_input(axis, index + 0.5)) * spacing;
    double sine = 0, cosine = 0, turn_sine = 0, turn_cosine = 0, total = 0;
    if (axis->filter == LC_LANCZOS) {
        sincos(M_PI / 3 * d, &sine, &cosine);
        sincos(M_PI / 3 * spacing, &turn_sine, &turn_cosine);
    }
    for (int i = 0; i < end - first; i++) {
        total += weights[i] = weight_at(axis->filter, d + i * spacing, sine);
        double next = sine * turn_cosine + cosine * turn_sine;
        cosine = cosine * turn_cosine - sine * turn_sine;
        sine = next;
    }
    double share = 1 / total;
    for (int i = 0; i < end - first; i++)
        weights[i] *= share;
}

void lc_axis_weights(const lc_axis_part *part, int index, lc_tap_range range, lc_combine combine,
                     double *exact, float *weights)
{
    exact_weights(part->axis, part->first_result + index, part->first_input + range.first,
                  part->first_input + range.end, exact);
    lc_round_weights(exact, range.end - range.first, combine, weights);
}
