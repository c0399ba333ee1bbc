/* The op table lists every operation that works without touching Lua's stack, as X(name, the
 * heading that it has in the docs). The other functions are listed in bind/entries.c. */
#ifndef LC_OPS_TABLE_H
#define LC_OPS_TABLE_H

#include "ops/call.h"

#define LC_IN_AND_OUT "In and out"
#define LC_PIXELS "Pixels"
#define LC_ARITHMETIC "Arithmetic"
#define LC_GEOMETRY "Geometry"
#define LC_FILTERS "Filters and statistics"
#define LC_WAVELETS "Wavelets"
#define LC_LAUNCHES "Launches"
#define LC_DEVICES "Devices and hosts"

#define LC_OPS(X)                                                                                  \
    X(load, LC_IN_AND_OUT)                                                                         \
    X(decode, LC_IN_AND_OUT)                                                                       \
    X(save, LC_IN_AND_OUT)                                                                         \
    X(from_bytes, LC_IN_AND_OUT)                                                                   \
    X(new, LC_IN_AND_OUT)                                                                          \
    X(coords, LC_IN_AND_OUT)                                                                       \
    X(coords_of, NULL)                                                                             \
    X(noise, LC_IN_AND_OUT)                                                                        \
    X(text, LC_IN_AND_OUT)                                                                         \
    X(greyscale, LC_PIXELS)                                                                        \
    X(darken, LC_PIXELS)                                                                           \
    X(linear, LC_PIXELS)                                                                           \
    X(invert, LC_PIXELS)                                                                           \
    X(gamma, LC_PIXELS)                                                                            \
    X(threshold, LC_PIXELS)                                                                        \
    X(clamp, LC_PIXELS)                                                                            \
    X(cast, LC_PIXELS)                                                                             \
    X(convert, LC_PIXELS)                                                                          \
    X(with, LC_PIXELS)                                                                             \
    X(split_channels, LC_PIXELS)                                                                   \
    X(merge_channels, LC_PIXELS)                                                                   \
    X(swizzle, LC_PIXELS)                                                                          \
    X(lut, LC_PIXELS)                                                                              \
    X(recomb, LC_PIXELS)                                                                           \
    X(colourspace, LC_PIXELS)                                                                      \
    X(to_profile, LC_PIXELS)                                                                       \
    X(composite, LC_PIXELS)                                                                        \
    X(flatten, LC_PIXELS)                                                                          \
    X(add, LC_ARITHMETIC)                                                                          \
    X(sub, LC_ARITHMETIC)                                                                          \
    X(mul, LC_ARITHMETIC)                                                                          \
    X(div, LC_ARITHMETIC)                                                                          \
    X(idiv, LC_ARITHMETIC)                                                                         \
    X(mod, LC_ARITHMETIC)                                                                          \
    X(pow, LC_ARITHMETIC)                                                                          \
    X(neg, LC_ARITHMETIC)                                                                          \
    X(abs, LC_ARITHMETIC)                                                                          \
    X(sqrt, LC_ARITHMETIC)                                                                         \
    X(floor, LC_ARITHMETIC)                                                                        \
    X(round, LC_ARITHMETIC)                                                                        \
    X(exp, LC_ARITHMETIC)                                                                          \
    X(log, LC_ARITHMETIC)                                                                          \
    X(sin, LC_ARITHMETIC)                                                                          \
    X(cos, LC_ARITHMETIC)                                                                          \
    X(atan2, LC_ARITHMETIC)                                                                        \
    X(minimum, LC_ARITHMETIC)                                                                      \
    X(maximum, LC_ARITHMETIC)                                                                      \
    X(band, LC_ARITHMETIC)                                                                         \
    X(bor, LC_ARITHMETIC)                                                                          \
    X(bxor, LC_ARITHMETIC)                                                                         \
    X(bnot, LC_ARITHMETIC)                                                                         \
    X(lshift, LC_ARITHMETIC)                                                                       \
    X(rshift, LC_ARITHMETIC)                                                                       \
    X(lt, LC_ARITHMETIC)                                                                           \
    X(le, LC_ARITHMETIC)                                                                           \
    X(gt, LC_ARITHMETIC)                                                                           \
    X(ge, LC_ARITHMETIC)                                                                           \
    X(eq, LC_ARITHMETIC)                                                                           \
    X(ne, LC_ARITHMETIC)                                                                           \
    X(where, LC_ARITHMETIC)                                                                        \
    X(split_rows, LC_GEOMETRY)                                                                     \
    X(split_columns, LC_GEOMETRY)                                                                  \
    X(merge_rows, LC_GEOMETRY)                                                                     \
    X(merge_columns, LC_GEOMETRY)                                                                  \
    X(crop, LC_GEOMETRY)                                                                           \
    X(flip, LC_GEOMETRY)                                                                           \
    X(pad, LC_GEOMETRY)                                                                            \
    X(join, LC_GEOMETRY)                                                                           \
    X(transpose, LC_GEOMETRY)                                                                      \
    X(resize, LC_GEOMETRY)                                                                         \
    X(thumbnail, LC_GEOMETRY)                                                                      \
    X(rotate, LC_GEOMETRY)                                                                         \
    X(warp, LC_GEOMETRY)                                                                           \
    X(remap, LC_GEOMETRY)                                                                          \
    X(at, LC_FILTERS)                                                                              \
    X(blur, LC_FILTERS)                                                                            \
    X(box_blur, LC_FILTERS)                                                                        \
    X(convolve, LC_FILTERS)                                                                        \
    X(sharpen, LC_FILTERS)                                                                         \
    X(sobel, LC_FILTERS)                                                                           \
    X(median, LC_FILTERS)                                                                          \
    X(erode, LC_FILTERS)                                                                           \
    X(dilate, LC_FILTERS)                                                                          \
    X(equalize, LC_FILTERS)                                                                        \
    X(clahe, LC_FILTERS)                                                                           \
    X(project, LC_FILTERS)                                                                         \
    X(stretch, LC_FILTERS)                                                                         \
    X(distance, LC_FILTERS)                                                                        \
    X(hysteresis, LC_FILTERS)                                                                      \
    X(dwt, LC_WAVELETS)                                                                            \
    X(idwt, LC_WAVELETS)                                                                           \
    X(subbands, LC_WAVELETS)                                                                       \
    X(to, LC_DEVICES)

#define LC_DECLARE(id, group) extern const lc_op lc_op_##id;
LC_OPS(LC_DECLARE)
#undef LC_DECLARE

#endif
