/* Comparisons that are exact for all types, including i32 values that a float cannot hold. */
#ifndef LC_OPS_PIXELS_RELATION_H
#define LC_OPS_PIXELS_RELATION_H

#include "ops/point.h"

/* Whether a < b, a <= b or a == b in channel c, as `relation` is LC_LT, LC_LE or LC_EQ. At least
 * one operand is an image. A number that is compared with an f32 image is rounded to f32 first. */
lc_value lc_relate(lc_point *p, lc_opcode relation, const lc_arg *a, const lc_arg *b, int c);

#endif
