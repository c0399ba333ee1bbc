/* Where a window program can take fewer instructions to the same bits. A product that is exact can
 * be part of a multiply-add, and a root that is only rounded to u8 need not be exact. A sum that is
 * exact can add up each line of its taps apart; the compiler then finds that neighbouring pixels
 * have lines in common.
 *
 * Most filters multiply by numbers such as 2 or 0.25, and divide by ones such as 9, which allow
 * more of that. But a new number must not cost a compile. So a short last level is compiled in two
 * forms, and the kernel takes the *neat* one if its numbers pass some tests. */
#ifndef LC_CUDA_WINDOW_SHORTCUTS_H
#define LC_CUDA_WINDOW_SHORTCUTS_H

#include "cuda/window/key.h"

/* The tests, which are in kernels/window/arithmetic.cuh. */
enum { LC_SHORT = 1, LC_WHOLE = 2, LC_USUAL_DIVISOR = 4 };

/* Of a sum whose last two terms are taps in one line: whether it has only that line's, or else is
 * `before_line` plus their sum. */
enum { LC_ONE_LINE = 1, LC_REGROUPED };

typedef struct {
    int uses;
    int byte_uses; /* those that round it to u8 at once */
    bool is_exact_product;
    bool needs_neat; /* its shortcut is only for the neat form */
    uint8_t line;
    lc_value before_line;
    uint8_t must_be; /* of a parameter: its tests */
    /* If the parameters that it is made from are whole, it is whole or else not finite. */
    bool stays_whole;
    bool is_wanted_whole;
    int size; /* and then no term of it, or sum of terms, is larger; 2^24 if unknown */
} lc_value_notes;

/* Returns notes on each value, which the caller frees; NULL if out of memory. `outputs` are the
 * program's, less any rounding that the store does anyway. */
lc_value_notes *lc_find_shortcuts(const lc_window_key *key, const lc_key_stage *after,
                                  lc_value outputs[LC_MAX_CHANNELS]);

/* Which argument of a sum or difference is an exact product; -1 if neither. */
int lc_fused_term(lc_instruction sum, const lc_value_notes *notes);

#endif
