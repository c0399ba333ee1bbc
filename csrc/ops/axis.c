#include "ops/axis.h"

#include <math.h>

#include "base/shape.h"

int lc_filter_taps(lc_resize_filter filter)
{
    return filter == LC_LANCZOS ? 6 : filter == LC_BICUBIC ? 4 : filter == LC_BILINEAR ? 2 : 1;
}

static double stretch(const lc_axis *axis)
{
    return LC_MAX(axis->length / axis->result, 1);
}

int lc_axis_taps(const lc_axis *axis)
{
    return (int)LC_MIN(ceil(lc_filter_taps(axis->filter) * stretch(axis)) + 1, axis->size);
}

/* A place in the result as one in the input. Multiplying first keeps exact places exact. */
static double in_input(const lc_axis *axis, double place)
{
    return axis->start + place * axis->length / axis->result;
}

void lc_axis_reach(const lc_axis *axis, int index, int *first, int *end)
{
    double half = lc_filter_taps(axis->filter) / 2.0, centre = index + 0.5, from, to;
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

/* `third` is the sine of a third of pi d. */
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

/* The sines of evenly spaced angles come from turning a point, which is far quicker than sin. */
void lc_axis_weights(const lc_axis *axis, int index, int first, int end, double *weights)
{
    double step = 1 / stretch(axis), d = (first + 0.5 - in_input(axis, index + 0.5)) * step;
    double sine = 0, cosine = 0, turn_sine = 0, turn_cosine = 0, total = 0;
    if (axis->filter == LC_LANCZOS) {
        sincos(M_PI / 3 * d, &sine, &cosine);
        sincos(M_PI / 3 * step, &turn_sine, &turn_cosine);
    }
    for (int i = 0; i < end - first; i++) {
        total += weights[i] = weight_at(axis->filter, d + i * step, sine);
        double next = sine * turn_cosine + cosine * turn_sine;
        cosine = cosine * turn_cosine - sine * turn_sine;
        sine = next;
    }
    double share = 1 / total;
    for (int i = 0; i < end - first; i++)
        weights[i] *= share;
}
