/* What the steps of making a routine hand to each other. */
#ifndef LC_CPU_ROUTINE_PARTS_H
#define LC_CPU_ROUTINE_PARTS_H

#include "cpu/routine.h"

/* An instruction, with its arguments renamed to terms. Every number is an LC_CONST. */
typedef struct {
    lc_opcode opcode;
    bool is_int;
    int arg[3];
    int origin;    /* the instruction that it comes from */
    uint32_t bits; /* of a number */

    bool is_needed;
    bool shows_minus_zero; /* whether an output could tell -0 from 0 here */
    lc_holding holding;
    /* Whether it is worked out in integers of its holding's form, from arguments that are brought
     * to `argument_shift`, or that keep their own shifts if that is -1. */
    bool in_integers;
    int argument_shift;
} lc_term;

/* The kinds of move besides the verbs. The calls come last. */
enum {
    LC_MOVE_INPUT = LC_VERB_COUNT,
    LC_MOVE_NUMBER,
    LC_MOVE_COPY,
    LC_MOVE_STRAND,  /* only in links: starts a strand whose samples have `number` bytes */
    LC_MOVE_CONVERT, /* `number` has the bits of the scale */
    LC_MOVE_LOOP,    /* `number` is the opcode of an lc_instruction_loop */
    LC_MOVE_LOOKUP,  /* `number` is the index of the LC_LOOKUP in the source's code */
};

#define LC_NO_MOVE (-1)

/* One thing for the processor to do. */
typedef struct {
    int kind;
    lc_form form; /* of its arguments; of the result, for an input, a number or a conversion */
    int arity, arg[6];
    uint32_t number;    /* a verb's, a number's bits, or the index of an LC_INPUT */
    int output;         /* the output that it is, or LC_NO_MOVE */
    int size;           /* of a sample of its result */
    int uses, place;    /* `place` is the later move that it is put off until, or else itself */
    int strand;         /* counts the strands and calls before it */
    bool leaves_strand; /* whether a later strand or call uses it */
    /* A verb that weighs makes a second value: its `side`, which is `made_by` it. Else they are 0.
     */
    int side, made_by;
    int first_entry, last_entry; /* that LC_DO_PERMUTE can read */
    lc_form from;                /* of a conversion's argument */
} lc_routine_move;

typedef struct {
    const lc_routine_source *source;
    lc_arena *arena; /* for what is not needed once the routine is made */
    int term_count, move_count;
    lc_term *terms;
    int *output_terms;
    lc_routine_move *moves;  /* from malloc */
    int order_count, *order; /* the moves that do something */
} lc_translation;

static inline int lc_term_arity(const lc_term *term)
{
    return lc_opcodes[term->opcode].arity;
}

/* The holding of a number, which is not exact if it has too many bits. */
lc_holding lc_holding_of_number(uint32_t bits, bool is_int);

/* The narrowest form of integers for a range that fits in an int. */
static inline lc_form lc_form_for(int64_t low, int64_t high)
{
    if (low >= 0 && high <= UINT8_MAX)
        return LC_AS_U8;
    if (low >= INT16_MIN && high <= INT16_MAX)
        return LC_AS_I16;
    return low >= 0 && high <= UINT16_MAX ? LC_AS_U16 : LC_AS_I32;
}

/* The steps, in order. Each is false, or NULL, if out of memory. */
bool lc_simplify(lc_translation *t);
bool lc_choose_forms(lc_translation *t);
bool lc_choose_moves(lc_translation *t);
bool lc_order_moves(lc_translation *t);
bool lc_fuse_weighing(lc_translation *t); /* for lc_order_moves, once uses are counted */
lc_routine *lc_link_moves(lc_translation *t, lc_arena *arena);

#endif
