/* The inner loop of `transpose` on the CPU. */
#ifndef LC_CPU_TRANSPOSE_H
#define LC_CPU_TRANSPOSE_H

#include "cpu/loops.h"

/* The loop takes this many columns, and may read 16 bytes past the last of them. */
#define LC_TRANSPOSE_COLUMNS 4

typedef struct {
    /* Turns columns of n pixels into rows. A pixel has `size` bytes. */
    void (*columns_to_rows)(uint8_t *out, ptrdiff_t out_pitch, const uint8_t *in,
                            ptrdiff_t in_pitch, int size, int n);
} lc_transpose_loops;

LC_VARIANTS(lc_transpose_loops, lc_transpose_loops);

#endif
