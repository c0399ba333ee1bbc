/* A routine is a straight-line program made ready for one thread to run along rows. It gives the
 * bits that the program's instructions would, by a quicker way:
 *
 *     simplify.c   instructions -> terms, with numbers folded
 *     forms.c      finds the terms that are exact in narrow integers
 *     moves.c      terms -> moves: the verbs of strands, calls of loops, and conversions
 *     order.c      puts each move just before its use, and fuses some (also weighing.c)
 *     links.c      moves -> links, and memory for the values that leave the registers
 *
 * Making one takes microseconds, so it may depend on the values of parameters. */
#ifndef LC_CPU_ROUTINE_H
#define LC_CPU_ROUTINE_H

#include "base/arena.h"
#include "cpu/strands.h"
#include "expr/facts.h"
#include "plan/pass.h"

/* How a value is held. If it is exact, it is always m / 2^shift for an integer m from `low` to
 * `high`, and a form of integers holds m. Only forms of 16 bits have a shift. */
typedef struct {
    lc_form form;
    bool is_exact;
    int shift;
    int64_t low, high;
} lc_holding;

/* The narrowest holding for what these facts describe. */
lc_holding lc_holding_of_facts(lc_facts facts, bool is_int);

/* The bits of a word that is filled with a number in some form. */
uint32_t lc_number_in_form(uint32_t bits, bool is_int, lc_form form, int shift);

/* A value that a routine writes to a row. */
typedef struct {
    lc_value value;
    /* Its form; or LC_FORM_COUNT for the narrowest that also holds the number with the bits
     * `beside`. */
    lc_form form;
    uint32_t beside;
    lc_holding holding; /* set by lc_routine_new */
} lc_routine_output;

typedef struct {
    /* Its instructions are those from `first` to `end` (exclusive), as in window/program.h. */
    const lc_instruction *code;
    const lc_facts *facts;
    int first, end;
    const uint32_t *params;
    const lc_holding *inputs; /* for the LC_INPUT at index i, inputs[i - first] */
    const lc_stage *stage;    /* whose loads are the tables of LC_LOOKUP */
    const lc_word *table;     /* of LC_CURVE */
    int table_words;
    int output_count;
    lc_routine_output *outputs;
} lc_routine_source;

/* A row that a routine reads or writes. Its caller must set the link's address before each run. */
typedef struct {
    lc_link *link;
    bool is_output;
    int index;    /* of the output, or of the LC_INPUT in `code` */
    lc_form form; /* which may be wider than an input's own */
} lc_port;

typedef struct {
    int port_count;
    lc_port *ports;
    lc_link *links, *end;
} lc_routine;

/* Zeroed memory that starts a cache line; NULL if there is none. */
static inline uint8_t *lc_take_lines(lc_arena *arena, size_t size)
{
    return (uint8_t *)LC_ROUND_UP((uintptr_t)lc_arena_take(arena, size + 64), 64);
}

/* All its memory belongs to `arena`. NULL if out of memory. */
lc_routine *lc_routine_new(const lc_routine_source *source, lc_arena *arena);

/* Works out n pixels. It reads and writes on to a multiple of LC_BLOCK_BYTES in each row. */
void lc_routine_run(const lc_routine *routine, int n, lc_wanted wanted[2]);

/* ---- Images: images.c ---- */

static inline lc_form lc_form_of_type(lc_type type)
{
    return type == LC_U8 ? LC_AS_U8 : type == LC_U16 ? LC_AS_U16 : lc_word_form(type == LC_I32);
}

/* Like lc_facts_of for an instruction of one of a stage's programs, but it knows the types of loads
 * and the values of parameters. */
lc_facts lc_facts_in_stage(const lc_stage *stage, const lc_expr *expr, lc_instruction instruction,
                           const lc_facts *facts);

/* Copies n adjacent pixels from (x, y) to a row for each channel, in the form of their type. */
void lc_split_channels(void *const *rows, const lc_source *source, lc_shape shape, int x, int y,
                       int n);
/* The other way. */
void lc_join_channels(void *pixels, const void *const *rows, lc_type type, int channels, int n);

#endif
