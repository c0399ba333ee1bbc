/* Writing a point operation: one whose pixel depends only on the same pixel of its inputs. */
#ifndef LC_OPS_POINT_H
#define LC_OPS_POINT_H

#include "ops/call.h"

/* Parameters and options that many operations share. The options always stand at these indices. */
enum { LC_OPT_TYPE, LC_OPT_ALPHA };

extern const char *const lc_rounding_names[];
enum { LC_TO_NEAREST, LC_TO_FLOOR };

/* clang-format off */
#define LC_SELF {"image", LC_IMAGE, "the input"}
#define LC_TYPE_OPTION \
    {"type", LC_CHOICE, "the result's type; values are not scaled", .choices = lc_type_names}
#define LC_ALPHA_OPTION \
    {"alpha", LC_BOOLEAN, "false makes the last of 2 or 4 channels plain data", .preset = true}
#define LC_ROUND_OPTION \
    {"round", LC_CHOICE, "\"floor\" cuts the fraction off", .choices = lc_rounding_names}
#define LC_SIDE(name) {name, LC_WHOLE, "in pixels", .min = 1, .max = LC_MAX_SIDE}
#define LC_OPERAND_DOC "an image, a number, or a number for each channel"
#define LC_NEW_CHANNELS \
    {"channels", LC_WHOLE, "1 if left out", true, 1, .min = 1, .max = LC_MAX_CHANNELS}
#define LC_NEW_TYPE \
    {"type", LC_CHOICE, "of the samples; \"u8\" if left out", true, .choices = lc_type_names}
/* clang-format on */

/* The type that the call's `type` option asks for, else `usual`. */
static inline lc_type lc_result_type(const lc_call *call, lc_type usual)
{
    return call->opt[LC_OPT_TYPE].kind ? (lc_type)call->opt[LC_OPT_TYPE].whole : usual;
}

static inline bool lc_has_alpha(const lc_node *image)
{
    return image->shape.channels % 2 == 0;
}

/* How many of an image's channels are colour, given the call's `alpha` option. */
static inline int lc_colours(const lc_call *call, const lc_node *image)
{
    return image->shape.channels - (call->opt[LC_OPT_ALPHA].whole && lc_has_alpha(image));
}

/* A point node in the making. It points into itself, so it must not be copied. */
typedef struct {
    lc_call *call;
    lc_expr *e;
    lc_type type; /* of the result */
    lc_node *inputs[LC_MAX_PARAMS];
    int input_count, table_count;
    lc_draft draft;
} lc_point;

/* Returns the program to write in. */
lc_expr *lc_point_begin(lc_point *p, lc_call *call, lc_type type);

/* Channel c of an image; a single channel stands for all. */
lc_value lc_sample(lc_point *p, lc_node *image, int c);
/* Channel c of an image, a number or a list. */
lc_value lc_operand(lc_point *p, const lc_arg *arg, int c);
/* A number as `type` holds it. */
lc_value lc_typed_param(lc_point *p, double value, lc_type type);
/* Channel c of entry `index` of an image one row high. Call lc_sample on each image first. */
lc_value lc_look_up(lc_point *p, lc_node *table, lc_value index, int c);

/* A value rounded and saturated to the result's type. */
lc_value lc_fitted(lc_point *p, lc_value value);
/* Channel c of an image, a number or a list in the result's type, exactly if that can hold it. */
lc_value lc_moved(lc_point *p, lc_node *image, int c);
lc_value lc_moved_operand(lc_point *p, const lc_arg *arg, int c);

/* Adds a channel to the result: lc_fitted(value). */
void lc_put(lc_point *p, lc_value value);

/* The node, with the size and device of its first input; or of these, if it has none. */
lc_node *lc_point_end(lc_point *p);
lc_node *lc_point_end_at(lc_point *p, lc_device *device, int width, int height);

/* Checks that some of the operands are images, all of one size, and that the channels of images and
 * lists agree or are 1. Gives their number. */
lc_status lc_match(lc_call *call, const lc_arg *operands, int count, int *channels);

#endif
