#include "expr/evaluate.h"

#define FROM_int(k) ((int)arguments[k])
#define FROM_float(k) lc_float(arguments[k])
#define TO_int(value) ((uint32_t)(value))
#define TO_float(value) lc_bits(value)
/* clang-format off */
#define UNARY(NAME, function, R, A) \
    case LC_##NAME: return TO_##R(function(FROM_##A(0)));
#define BINARY(NAME, function, R, A, B) \
    case LC_##NAME: return TO_##R(function(FROM_##A(0), FROM_##B(1)));
#define TERNARY(NAME, function, R, A, B, C) \
    case LC_##NAME: return TO_##R(function(FROM_##A(0), FROM_##B(1), FROM_##C(2)));
/* clang-format on */

uint32_t lc_evaluate(lc_opcode opcode, const uint32_t arguments[3])
{
    switch (opcode) {
        LC_INSTRUCTIONS(UNARY, BINARY, TERNARY)
    default: return 0;
    }
}
