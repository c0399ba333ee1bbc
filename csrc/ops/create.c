/* Images from nothing, and from plain bytes. */
#include "ops/point.h"

enum { WIDTH, HEIGHT };

static lc_node *end_here(lc_point *p)
{
    const lc_arg *arg = p->call->arg;
    return lc_point_end_at(p, lc_here(p->call), arg[WIDTH].whole, arg[HEIGHT].whole);
}

static lc_value coordinate(lc_expr *e, lc_opcode axis)
{
    return lc_append(e, (lc_instruction){axis, true, {0}});
}

static lc_status constant(lc_call *call)
{
    const lc_arg *pixel = &call->arg[2];
    int channels = pixel->kind == LC_LIST ? pixel->count : 1;
    if (channels > LC_MAX_CHANNELS)
        return lc_refuse(call, "pixel is a list of %d, and an image has at most %d channels",
                         channels, LC_MAX_CHANNELS);
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, call->arg[3].whole);
    for (int c = 0; c < channels; c++)
        lc_output(e, lc_moved_operand(&p, pixel, c));
    return lc_give(call, end_here(&p));
}

const lc_op lc_op_new = {
    {.name = "new",
     .doc = "An image of one colour.",
     .params = {LC_SIDE("width"),
                LC_SIDE("height"),
                {"pixel", LC_PIXEL | LC_ANY_REAL, "a number for each channel; 0 if left out", true},
                LC_NEW_TYPE}},
    constant};

static lc_status coords(lc_call *call)
{
    for (lc_opcode axis = LC_X; axis <= LC_Y; axis++) {
        lc_point p;
        lc_expr *e = lc_point_begin(&p, call, LC_F32);
        lc_put(&p, coordinate(e, axis));
        LC_TRY(lc_give(call, end_here(&p)));
    }
    return LC_OK;
}

const lc_op lc_op_coords = {{.name = "coords",
                             .doc = "Two f32 images that hold each pixel's x and y.",
                             .returns = "lucida.Image x, lucida.Image y",
                             .params = {LC_SIDE("width"), LC_SIDE("height")}},
                            coords};

static lc_value uniform(lc_point *p, lc_value bits)
{
    lc_expr *e = p->e;
    if (p->type == LC_I32)
        return lc_emit2(e, LC_IAND, bits, lc_int_const(e, INT32_MAX));
    lc_value fraction = lc_emit1(e, LC_FRACTION, bits);
    if (p->type == LC_F32)
        return fraction;
    lc_value levels = lc_const(e, (float)lc_type_white(p->type) + 1);
    return lc_emit1(e, LC_FLOOR, lc_emit2(e, LC_MUL, fraction, levels));
}

static lc_status noise(lc_call *call)
{
    int64_t seed = (int64_t)call->arg[4].number;
    lc_point p;
    lc_expr *e = lc_point_begin(&p, call, call->arg[3].whole);
    lc_value x = coordinate(e, LC_X), y = coordinate(e, LC_Y);
    for (int c = 0; c < call->arg[2].whole; c++) {
        lc_value start = lc_int_param(e, lc_hash(lc_hash(c, (int)(seed >> 32)), (int)seed));
        lc_output(e, uniform(&p, lc_emit2(e, LC_HASH, lc_emit2(e, LC_HASH, start, y), x)));
    }
    return lc_give(call, end_here(&p));
}

const lc_op lc_op_noise = {
    {.name = "noise",
     .doc = "Uniform noise from 0 to white. The same seed gives the same pixels on every device.",
     .params = {LC_SIDE("width"),
                LC_SIDE("height"),
                LC_NEW_CHANNELS,
                LC_NEW_TYPE,
                {"seed", LC_WHOLE, "0 if left out", true, .min = -0x1p63, .max = 0x1p63 - 1024}}},
    noise};

static lc_status from_bytes(lc_call *call)
{
    const lc_arg *arg = call->arg;
    lc_shape shape = {arg[1].whole, arg[2].whole, arg[3].whole, arg[4].whole};
    if (arg[0].size != lc_packed_size(shape))
        return lc_refuse(call, "the string has %zu bytes, and %dx%dx%d %s needs %zu", arg[0].size,
                         shape.width, shape.height, shape.channels, lc_type_names[shape.type],
                         lc_packed_size(shape));
    lc_pixels pixels = {shape, (uint8_t *)arg[0].text, lc_row_size(shape)};
    return lc_give(call, lc_upload(call, lc_here(call), &pixels));
}

const lc_op lc_op_from_bytes = {
    {.name = "from_bytes",
     .doc = "An image from a string of packed rows, in native byte order.",
     .params = {{"bytes", LC_BYTES, "exactly the image's samples"},
                LC_SIDE("width"),
                LC_SIDE("height"),
                LC_NEW_CHANNELS,
                LC_NEW_TYPE}},
    from_bytes};
