/* Exact arithmetic in i32, for the operators that are given integers and asked for that type. */
#ifndef LC_OPS_PIXELS_INTEGERS_H
#define LC_OPS_PIXELS_INTEGERS_H

#include "ops/point.h"

/* Works out channel c of the call's operation, whose instruction for floats is `opcode`, in
 * saturating ints. Returns false, and writes nothing, if the operation, its operands or its
 * result's type call for floats. */
bool lc_try_integers(lc_point *p, lc_opcode opcode, int c, lc_value *result);

#endif
