/* What the operations that take weighted sums of pixels have in common. */
#ifndef LC_OPS_SUMS_H
#define LC_OPS_SUMS_H

#include "ops/skeleton.h"

/* An image made ready for summing: floats, with colour multiplied by alpha if that is wanted. */
typedef struct {
    const lc_node *image;
    bool by_alpha;
    lc_node *input;
    lc_skeleton skeleton; /* has its `border` and `finite` */
} lc_summand;

/* `border` is an LC_BORDER_OPTION, and `usual` what it is if left out. */
lc_status lc_summand_of(lc_call *call, lc_node *image, bool by_alpha, const lc_arg *border,
                        lc_border_mode usual, lc_summand *out);

/* Whether the call's `alpha` option and the image ask for colour to be weighted. */
static inline bool lc_weighs_alpha(const lc_call *call, const lc_node *image)
{
    return lc_colours(call, image) < image->shape.channels;
}

/* The shape of the sums, for a result of this size. */
static inline lc_shape lc_sums_shape(const lc_summand *summand, int width, int height)
{
    return (lc_shape){width, height, summand->image->shape.channels, LC_F32};
}

/* The sums as an image of `type`: divided by alpha again, rounded and saturated. */
lc_node *lc_from_sums(lc_call *call, const lc_summand *summand, lc_node *sums, lc_type type);

/* LC_SUM, or LC_DOUBLE_SUM where f32 additions could move an integer result. */
lc_combine lc_sum_for(const lc_summand *summand, int taps);

/* Weights that add up to 1, as floats. One too small to matter becomes 0, so that no product of two
 * underflows. For LC_DOUBLE_SUM each passes its rounding on to the next, which keeps their sum. */
void lc_round_weights(const double *weights, int count, lc_combine combine, float *out);

#endif
