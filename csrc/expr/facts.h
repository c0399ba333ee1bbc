/* What is known of a value at every pixel. Facts follow from a program's instructions and the types
 * of its inputs, and never from its parameters, so they may be compiled into a kernel. */
#ifndef LC_EXPR_FACTS_H
#define LC_EXPR_FACTS_H

#include "expr/expr.h"

/* All zero says nothing. There is no padding, so facts can be part of a key. */
typedef struct {
    int32_t low, high; /* if it is whole, the least and the greatest that it can be; else 0 */
    /* It is an int, or a float that is a whole number from -2^24 to 2^24. Adding, subtracting or
     * multiplying whole floats is exact if the result is whole too, so ints may stand for them. */
    bool is_whole;
    bool may_be_minus_zero; /* of a whole float: an int would lose that sign */
    bool is_never_nan;      /* true of all that is whole */
    bool is_uniform;        /* it is made of parameters and constants alone */
} lc_facts;

lc_facts lc_facts_of_type(lc_type type);

/* Of a parameter, a constant or an instruction of kernels/math/arith.h, given the `facts` of the
 * values before it. */
lc_facts lc_facts_of(lc_instruction instruction, const lc_facts *facts);

#endif
