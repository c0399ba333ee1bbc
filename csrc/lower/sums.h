/* What the transforms that take weighted sums of pixels have in common. Sums are of floats:
 *
 *     input -> to f32, colour times alpha -> skeletons -> colour over alpha, round -> result */
#ifndef LC_LOWER_SUMS_H
#define LC_LOWER_SUMS_H

#include "filters/filter.h"
#include "lower/lower.h"

/* The node's first input, made ready for summing. */
typedef struct {
    lc_task *input;   /* NULL if out of memory */
    lc_border border; /* its constant is converted and multiplied as the pixels are */
    lc_type type;     /* of the original image */
    bool by_alpha;
    bool finite; /* it cannot hold an infinity or a NaN */
} lc_summand;

lc_summand lc_prepare_sums(const lc_lowering *lowering, lc_border border, bool by_alpha);

/* The shape of an f32 image of this size, with the channels of `input`. */
static inline lc_shape lc_sums_shape(const lc_task *input, int width, int height)
{
    return (lc_shape){width, height, input->shape.channels, LC_F32};
}

/* The sums as an image of `type`: divided by alpha again, rounded and saturated. */
lc_task *lc_round_sums(const lc_lowering *lowering, const lc_summand *summand, lc_task *sums,
                       lc_type type);

/* LC_SUM, or LC_DOUBLE_SUM if the rounding of so many f32 additions could change an integer. */
lc_combine lc_sum_precision(const lc_summand *summand, int taps);

#endif
