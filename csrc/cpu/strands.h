/* Strands: runs of simple instructions that keep their running value in registers. The accumulator
 * is a block of eight vectors. Each link of a strand loads it, stores it, or combines it with a
 * block of memory, so one dispatch serves up to 128 floats or 512 bytes, and most values never
 * reach memory. */
#ifndef LC_CPU_STRANDS_H
#define LC_CPU_STRANDS_H

#include "cpu/loops.h"

/* The bytes in a block of the widest vectors. Strands and conversions run on to a multiple of it.
 */
#define LC_BLOCK_BYTES 512

/* How an array holds its values. */
typedef enum { LC_AS_U8, LC_AS_I16, LC_AS_U16, LC_AS_I32, LC_AS_F32, LC_FORM_COUNT } lc_form;

static inline int lc_form_size(lc_form form)
{
    return form == LC_AS_U8 ? 1 : form < LC_AS_I32 ? 2 : 4;
}

/* The form in which the instructions themselves hold a value. */
static inline lc_form lc_word_form(bool is_int)
{
    return is_int ? LC_AS_I32 : LC_AS_F32;
}

/* What a link does with its arguments a, b and c, and its number. Integers wrap around, and a
 * comparison gives an integer 0 or 1 as wide as its arguments. */
typedef enum {
    LC_DO_END,
    LC_DO_LOAD,
    LC_DO_STORE,
    /* In any form: */
    LC_DO_ADD,
    LC_DO_SUB,
    LC_DO_MIN, /* a < b ? a : b */
    LC_DO_MAX,
    LC_DO_LT,
    LC_DO_LE,
    LC_DO_EQ,
    LC_DO_AND,
    LC_DO_OR,
    LC_DO_XOR,
    LC_DO_SELECT, /* a ? b : c */
    /* In all but bytes: */
    LC_DO_MUL,
    LC_DO_SQUARE,
    LC_DO_SCALE,      /* a * number */
    LC_DO_ADD_SCALED, /* a + b * number, rounded twice */
    LC_DO_ABS,
    LC_DO_FLOOR, /* of a float, or of an integer / 2^number */
    LC_DO_ROUND, /* likewise */
    /* In floats: */
    LC_DO_DIV,
    LC_DO_FMA,
    LC_DO_ADD_PRODUCT, /* a + b * c, rounded twice */
    LC_DO_SQRT,
    LC_DO_MIN_NUMBER, /* lc_min */
    LC_DO_MAX_NUMBER,
    LC_DO_SATURATE, /* to a whole number from 0 to `number` */
    LC_DO_TO_INT,
    /* In i32: */
    LC_DO_TO_FLOAT,
    /* Word a + number of a table. The link's address is the table's, and the next link's number is
     * its last index. */
    LC_DO_GATHER,
    /* Entry a of the lc_small_table at the link's address. Only if the loops `have_small_tables`.
     */
    LC_DO_PERMUTE,
    /* These two load the accumulator from narrower memory, and ignore what it held. The first is
     * LC_DO_PERMUTE at |a - b|, for bytes; a third link has its table. */
    LC_DO_PERMUTE_DISTANCE,
    LC_DO_WIDEN, /* 16 bits to i32 */
    /* With w as LC_DO_PERMUTE_DISTANCE of c and d: gives a + w * e, or a + w * (e - f), and stores
     * b + w. The accumulator is a; after the others' links come those of the table and the store.
     */
    LC_DO_WEIGH,
    LC_DO_WEIGH_DIFFERENCE,
    /* These store a in narrower memory, as an lc_convert_loop would: floats as either type, or i16
     * as bytes. */
    LC_DO_STORE_U8,
    LC_DO_STORE_U16,
    LC_VERB_COUNT
} lc_verb;

/* A link's action. `held` says which argument the accumulator is. The first of the others is in the
 * link's memory, and the second in that of a link that follows for the purpose. */
#define LC_ACTION(verb, form, held) (((verb)*LC_FORM_COUNT + (form)) * 3 + (held))

/* The block at byte i of a row lies at address + (i & mask). So the mask is -1 for a whole row, 0
 * for a block that repeats, and 2^n - 1 for a piece of a row that is used over and over. */
typedef struct {
    uint8_t *address;
    int16_t mask;
    uint16_t action;
    uint32_t number;
} lc_link;

/* 256 words, as a table for each of their bytes. Permuting those is quicker than gathering. */
typedef uint8_t lc_small_table[4][256];

/* Bytes that will soon be wanted. A strand prefetches a few at each load or store, so that waiting
 * for memory overlaps its arithmetic; asked for all at once, they would stall it. */
typedef struct {
    uintptr_t next, end;
} lc_wanted;

/* Converts n values. Integers that become floats are multiplied by `scale`. Floats that become u8
 * or u16 are rounded and saturated; all other values must fit. */
typedef void lc_convert_loop(void *out, const void *in, float scale, int n);
/* Between exactly n pixels and a row for each of their channels, with samples of one size. */
typedef void lc_split_loop(void *const *rows, const void *pixels, int n);
typedef void lc_join_loop(void *pixels, const void *const *rows, int n);

typedef struct {
    /* Runs a strand on each block from byte `from` of a row until `to`, which is larger. Returns
     * the link after its LC_DO_END. */
    const lc_link *(*run)(const lc_link *strand, ptrdiff_t from, ptrdiff_t to, lc_wanted wanted[2]);
    lc_convert_loop *convert[LC_FORM_COUNT][LC_FORM_COUNT]; /* from, to */
    lc_split_loop *split[2][LC_MAX_CHANNELS];               /* by size - 1 and channels - 1 */
    lc_join_loop *join[2][LC_MAX_CHANNELS];
    bool have_small_tables;
} lc_strand_loops;

LC_VARIANTS(lc_strand_loops, lc_strand_loops);

#endif
