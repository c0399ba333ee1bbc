/* The inner loops of the CPU back end. They work on planes: a plane is an array with one 32-bit
 * value for each pixel of a run, such as one channel. Files in cpu/vector are compiled as
 * portable C and for AVX2, some for AVX-512 too, and LC_VARIANT names each copy. */
#ifndef LC_CPU_LOOPS_H
#define LC_CPU_LOOPS_H

#include "base/shape.h"
#include "expr/curves.h"

#if defined LC_BUILD_AVX512
#define LC_VARIANT(name) name##_avx512
#elif defined LC_BUILD_V3
#define LC_VARIANT(name) name##_v3
#else
#define LC_VARIANT(name) name##_portable
#endif

/* LC_VARIANTS declares the copies of a table of loops; LC_BEST is the one for this processor. Loops
 * that are bound by arithmetic have a third copy, for AVX-512, and are chosen with LC_WIDEST. */
#define LC_VARIANTS(type, name) extern const type name##_portable, name##_v3, name##_avx512
#ifdef __x86_64__
#define LC_BEST(name)                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&                            \
             __builtin_cpu_supports("bmi2")                                                        \
         ? &name##_v3                                                                              \
         : &name##_portable)
#define LC_WIDEST(name)                                                                            \
    (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&                   \
             __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni")          \
         ? &name##_avx512                                                                          \
         : LC_BEST(name))
#else
#define LC_BEST(name) (&name##_portable)
#define LC_WIDEST(name) LC_BEST(name)
#endif

/* A float or an int, as its bits. */
typedef uint32_t __attribute__((may_alias)) lc_word;

/* The skeletons' loops work on this many values at once. */
#define LC_LOOP_WIDTH 64

/* A curve's value at each level. */
typedef lc_word lc_curve_values[LC_CURVE_LEVELS];

/* How each pixel of a result is made from the bytes of a pixel of a source. */
typedef struct {
    ptrdiff_t step;          /* the bytes from one source pixel that is used to the next */
    int source_bytes, bytes; /* in a pixel of the source, and of the result */
    int size;                /* of a sample of the result */
    /* With tables, the source is u8, and each channel of the result has a table of samples. */
    bool has_tables, tables_agree;
    /* For each byte of the result's pixel, or with tables for each channel: its byte in the
     * source's. */
    uint8_t from[4 * LC_MAX_CHANNELS];
    bool keeps_order; /* each byte of a row stays in its place */
    lc_curve_values tables[LC_MAX_CHANNELS];
} lc_byte_moves;

/* In all these loops, no output may overlap an input. */

/* Bits 0, 1 and 2 of `uniform` say that `a`, `b` or `c` has one value throughout. Such a plane need
 * not be longer than LC_LOOP_WIDTH, which leaves more of the L1 cache to the others. */
typedef void lc_instruction_loop(void *out, const void *a, const void *b, const void *c,
                                 int uniform, int n);
/* Loads pixels that are `dx` apart, starting at `first`, into a plane for each channel. */
typedef void lc_load_loop(void *const *planes, const void *first, ptrdiff_t dx, int n);
/* Likewise for scattered pixels: pixel i is offsets[i] bytes from `base`. */
typedef void lc_pick_loop(void *const *planes, const uint8_t *base, const size_t *offsets, int n);
/* Rounds, saturates and interleaves a plane for each of `channels`, which may be up to 8. */
typedef void lc_store_loop(void *first, const void *const *planes, int channels, int n);
typedef void lc_lookup_loop(void *out, const int *index, const void *table, int entries, int stride,
                            int n);
typedef void lc_curve_loop(lc_word *out, const float *levels, const lc_word *table, int n);
/* Makes n pixels from those that start at `first`. */
typedef void lc_move_loop(uint8_t *out, const uint8_t *first, const lc_byte_moves *moves, int n);

typedef struct {
    lc_instruction_loop *of[LC_OPCODE_COUNT];
} lc_instruction_loops;

LC_VARIANTS(lc_instruction_loops, lc_instruction_loops);

typedef struct {
    lc_load_loop *load[LC_TYPE_COUNT][LC_MAX_CHANNELS]; /* by type and channels - 1 */
    lc_pick_loop *pick[LC_TYPE_COUNT][LC_MAX_CHANNELS];
    lc_store_loop *store[LC_TYPE_COUNT];
    lc_lookup_loop *lookup[LC_TYPE_COUNT];
    lc_curve_loop *curve;
    lc_move_loop *move;
} lc_loops;

LC_VARIANTS(lc_loops, lc_loops);

#endif
