/* Comparing exactly, whatever the types. */
#ifndef LC_OPS_RELATION_H
#define LC_OPS_RELATION_H

#include "ops/point.h"

/* Whether channel c of `a` stands in `relation` (LC_LT, LC_LE or LC_EQ) to that of `b`. At least
 * one is an image. A number beside an f32 image is rounded to f32 first. */
lc_value lc_relate(lc_point *p, lc_opcode relation, const lc_arg *a, const lc_arg *b, int c);

#endif
