/* Checks of arguments that many operations need, and that a signature cannot express. */
#include "ops/call.h"

lc_status lc_check_pixel(lc_call *call, const lc_arg *arg, int channels)
{
    if (arg->kind != LC_LIST || arg->count == channels)
        return LC_OK;
    return lc_refuse(call,
                     "%s is a list of %d, and the image has %d channel%s: give one number, or one "
                     "for each channel",
                     arg->name, arg->count, channels, channels == 1 ? "" : "s");
}

lc_status lc_check_levels(lc_call *call, lc_type type)
{
    if (lc_types[type].levels)
        return LC_OK;
    return lc_refuse(call, "the image is %s, and must be u8 or u16: cast or convert it first",
                     lc_type_names[type]);
}

static int channels_of(const lc_arg *arg)
{
    return arg->image ? arg->image->shape.channels : arg->kind == LC_LIST ? arg->count : 1;
}

lc_status lc_match_operands(lc_call *call, const lc_arg *operands, int count, int *channels)
{
    const lc_node *first = NULL;
    *channels = 1;
    for (const lc_arg *arg = operands; arg < operands + count; arg++) {
        int given = channels_of(arg);
        if (given > LC_MAX_CHANNELS)
            return lc_refuse(call, "%s is a list of %d, and an image has at most %d channels",
                             arg->name, given, LC_MAX_CHANNELS);
        if (given != 1 && *channels != 1 && given != *channels)
            return lc_refuse(
                call, "%d channels do not go with %d: they must be as many, or one of them 1",
                *channels, given);
        *channels = LC_MAX(*channels, given);
        if (!arg->image)
            continue;
        first = first ? first : arg->image;
        lc_shape a = first->shape, b = arg->image->shape;
        if (a.width != b.width || a.height != b.height)
            return lc_refuse(call, "the images are %dx%d and %dx%d, and must be of one size",
                             a.width, a.height, b.width, b.height);
    }
    return first ? LC_OK : lc_refuse(call, "at least one argument must be an image");
}
