/* The inner loops of the rank filters on the CPU. They work on `size` bytes of u8, u16 or i32
 * samples as these lie in memory, and unless noted, touch nothing past them. */
#ifndef LC_CPU_RANK_H
#define LC_CPU_RANK_H

#include "cpu/loops.h"
#include "rank/rank.h"

#define LC_MAX_MEDIAN_SIDE 31

/* The bytes that the loops take at once. */
#define LC_RANK_VECTOR 32

/* The least or the greatest of `count` taps, sample by sample. `out` may be one of the taps, but
 * must not overlap any otherwise. */
typedef void lc_extreme_loop(uint8_t *out, const uint8_t *const *taps, int count, int size);

typedef struct {
    lc_extreme_loop *extreme[LC_TYPE_COUNT][LC_RANK_GREATEST + 1];

    /* For u8 and u16. Each of the three rows has two more pixels than `out`. */
    void (*median_of_nine)(uint8_t *out, const uint8_t *const *rows, lc_type type, int pixel_size,
                           int size);

    /* For as many rows as the type has bits: bit j of a sample of out[i] becomes bit i of that
     * sample of in[j]. So rows become bit planes, and bit planes become rows. */
    void (*transpose_bits)(uint8_t *const *out, const uint8_t *const *in, lc_type type, int size);

    /* The bit planes of the medians of side x side windows, from those of `side` rows. Each pointer
     * is to the plane of the lowest bit, and the others follow `stride` bytes apart. It runs on to
     * a multiple of LC_RANK_VECTOR. `work` has LC_RANK_VECTOR bytes for each tap. */
    void (*median_of_planes)(uint8_t *out, const uint8_t *const *rows, size_t stride, lc_type type,
                             int pixel_size, int side, int size, void *work);
} lc_rank_loops;

LC_VARIANTS(lc_rank_loops, lc_rank_loops);

#endif
