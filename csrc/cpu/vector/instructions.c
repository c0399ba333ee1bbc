/* A loop for each instruction of kernels/math/arith.h. */
#include "cpu/loops.h"

/* How far an lc_instruction_loop moves along its argument k after each block of values. */
LC_INLINE int block_step(int uniform, int k)
{
    return uniform >> k & 1 ? 0 : LC_LOOP_WIDTH;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define LOOP(NAME, R, A, B, C, result)                                                             \
    LC_INLINE void block_##NAME(R *restrict out, const A *restrict a, const B *restrict b,         \
                                const C *restrict c, int n)                                        \
    {                                                                                              \
        (void)b, (void)c;                                                                          \
        for (int i = 0; i < n; i++)                                                                \
            out[i] = result;                                                                       \
    }                                                                                              \
    static void loop_##NAME(void *to, const void *from_a, const void *from_b, const void *from_c,  \
                            int uniform, int n)                                                    \
    {                                                                                              \
        R *out = to;                                                                               \
        const A *a = from_a;                                                                       \
        const B *b = from_b;                                                                       \
        const C *c = from_c;                                                                       \
        for (; n >= LC_LOOP_WIDTH; n -= LC_LOOP_WIDTH, out += LC_LOOP_WIDTH) {                     \
            block_##NAME(out, a, b, c, LC_LOOP_WIDTH);                                             \
            a += block_step(uniform, 0), b += block_step(uniform, 1), c += block_step(uniform, 2); \
        }                                                                                          \
        block_##NAME(out, a, b, c, n);                                                             \
    }
#define UNARY(NAME, function, R, A) LOOP(NAME, R, A, A, A, function(a[i]))
#define BINARY(NAME, function, R, A, B) LOOP(NAME, R, A, B, B, function(a[i], b[i]))
#define TERNARY(NAME, function, R, A, B, C) LOOP(NAME, R, A, B, C, function(a[i], b[i], c[i]))
/* NOLINTEND(bugprone-macro-parentheses) */
LC_INSTRUCTIONS(UNARY, BINARY, TERNARY)

/* lc_mod may call the C library, so its loop is not vectorised. This one tries the quick way first,
 * and gives NaN where that does not apply. */
LOOP(QUICK_MOD, float, float, float, float,
     lc_has_small_quotient(a[i], b[i]) ? lc_quick_mod(a[i], b[i]) : LC_NAN)

static void take_remainders(void *out, const void *a, const void *b, const void *c, int uniform,
                            int n)
{
    loop_QUICK_MOD(out, a, b, c, uniform, n);
    int any_left = 0;
    for (int i = 0; i < n; i++)
        any_left |= ((const float *)out)[i] != ((const float *)out)[i];
    if (any_left)
        loop_MOD(out, a, b, c, uniform, n);
}

#define ENTRY(NAME, ...) [LC_##NAME] = LC_##NAME == LC_MOD ? take_remainders : loop_##NAME,

const lc_instruction_loops LC_VARIANT(lc_instruction_loops) = {
    {LC_INSTRUCTIONS(ENTRY, ENTRY, ENTRY)}};
