/* The inner loops of a matrix of integer weights on the CPU. Channels stay interleaved. Each loop
 * works on `n` samples. It may read pairs on to the next multiple of LC_LOOP_WIDTH. */
#ifndef LC_CPU_MATRIX_H
#define LC_CPU_MATRIX_H

#include "cpu/loops.h"
#include "fixed/matrix.h"

/* The input under one row of results. A pair is a word with a sample in its low half, and the same
 * channel of the next pixel in its high half, so that one instruction can take two taps. */
typedef struct {
    const lc_word *ring; /* a row of pairs for each row of the matrix */
    size_t stride;       /* words from one of those to the next */
    int top;             /* which of them is under the matrix's first row */
    int channels;
} lc_pair_rows;

typedef struct {
    void (*make_pairs)(lc_word *pairs, const uint8_t *samples, int channels, int n);
    /* `weights` are as skeletons/fixed/matrix.h describes. */
    void (*sum)(uint8_t *out, const lc_pair_rows *rows, const lc_fixed_matrix *matrix,
                const int16_t *weights, int n);
} lc_matrix_loops;

LC_VARIANTS(lc_matrix_loops, lc_matrix_loops);

#endif
