/* One instruction on one set of values, for working things out ahead of a pass. */
#ifndef LC_EXPR_EVALUATE_H
#define LC_EXPR_EVALUATE_H

#include "expr/expr.h"

/* The bits that an instruction of kernels/math/arith.h gives for arguments with these bits. */
uint32_t lc_evaluate(lc_opcode opcode, const uint32_t arguments[3]);

#endif
