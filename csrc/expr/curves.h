/* Curves. A value that is always a whole number from 0 to 255 is a "level", and a value that
 * depends on nothing but one level and the program's numbers is a "curve" of it. A costly curve is
 * worked out once for each of the 256 levels, by its own instructions, and pixels then only look it
 * up. */
#ifndef LC_EXPR_CURVES_H
#define LC_EXPR_CURVES_H

#include "expr/expr.h"

#define LC_CURVE_LEVELS 256

/* Writes the costly curves of `expr` in `curves`, whose output k is curve k, and whose
 * LC_SKELETON_RESULT stands for the level. `is_level` says which values of `expr` are levels.
 * Returns whether there are any. If so, `rest` is `expr` with an LC_CURVE in the place of each, and
 * is yet to be pruned. */
bool lc_extract_curves(const lc_expr *expr, const bool *is_level, lc_draft *curves, lc_draft *rest);

/* Whether a curve that ends with this instruction gives levels, and so fits a table of bytes. */
static inline bool lc_curve_gives_bytes(lc_instruction last)
{
    return last.opcode == LC_SATURATE_U8;
}

#endif
