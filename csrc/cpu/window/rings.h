/* One thread's means to run a window program (window/program.h). It slides down a tile. Each plane
 * is a ring of its latest rows, so a tap is only a pointer, and each row is made once. */
#ifndef LC_CPU_WINDOW_RINGS_H
#define LC_CPU_WINDOW_RINGS_H

#include "cpu/job.h"
#include "cpu/routine.h"
#include "window/program.h"

typedef struct lc_row_maker lc_row_maker;

/* A plane, a tap of a direct program, or a channel of the result. */
typedef struct {
    const lc_window_plane *plane; /* NULL for the result */
    lc_offset offset;             /* of a direct program's tap */
    const lc_row_maker *maker;
    lc_holding holding;
    /* Its rows in its own form and in each other that is read; NULL for the rest. A constant border
     * is one more row, after the ring's. */
    uint8_t *memory[LC_FORM_COUNT];
    bool is_read_as[LC_FORM_COUNT];
} lc_ring;

/* Makes a row of some rings at once: those of a later level, or up to four of level 0. */
struct lc_row_maker {
    int ring_count;
    lc_ring *rings[LC_WINDOW_PLANES];
    /* While the result's row y is made, the rings hold rows y + lead - rows + 1 to y + lead. Their
     * first column lies `reach` before the tile's. */
    int lead, rows, reach;
    int length; /* the samples from one row to the next */
    int period; /* after which its rows repeat; 0 if they do not */
    /* Whether it works out the pixels outside the image too. Otherwise they are copies. */
    bool makes_border;

    lc_routine *routine; /* of a later level */
    /* For level 0: the load whose channels the rings are, or else an interpreter. */
    const lc_load *load;
    lc_interpreter *interpreter;
};

typedef struct {
    const lc_worker *worker;
    const lc_window_program *program;
    const lc_strand_loops *loops;
    lc_arena arena;
    int maker_count; /* the last makes the result */
    lc_row_maker *makers;
    lc_ring **ring_of;    /* for each tap in the program's code */
    lc_wanted wanted[2];  /* the next row of the input, and this one of the result */
    bool stores_directly; /* the result's rings hold its samples as they are to be stored */
    uint8_t *spare[LC_MAX_CHANNELS]; /* rows of words, as long as any ring's */
} lc_rings;

/* For tiles up to `width` wide. NULL if out of memory. */
lc_rings *lc_rings_new(const lc_worker *worker, int width);
void lc_rings_free(lc_rings *rings);

/* Where the ring's row number `slot` starts. */
static inline uint8_t *lc_ring_slot(const lc_ring *ring, lc_form form, int slot)
{
    return ring->memory[form] + (size_t)slot * ring->maker->length * lc_form_size(form);
}

/* The offset in its ring of the tap at this index of the program's code. */
static inline lc_offset lc_ring_tap(const lc_rings *rings, int index)
{
    const lc_window_program *program = rings->program;
    return program->is_direct ? (lc_offset){0, 0} : lc_tap_offset(program, program->code[index]);
}

/* Sets n samples to a number, which is given as the bits of a float or an int. */
void lc_fill_samples(const lc_ring *ring, lc_form form, uint8_t *first, uint32_t bits, int n);

/* ---- Level 0: inputs.c ---- */

/* Gives a ring of level 0 to a maker that can make it beside its others, or else to a new one. */
void lc_add_input_ring(lc_rings *rings, lc_ring *ring);

/* Makes the interpreter of a maker of level 0, if it needs one. False if out of memory. */
bool lc_prepare_input(lc_rings *rings, lc_row_maker *maker);

/* Writes n pixels from (x, y) to `into`, which has a place for each of the maker's rings. They must
 * lie inside the image, unless it makes its border. */
void lc_make_input(const lc_rings *rings, const lc_row_maker *maker, int x, int y, int n,
                   uint8_t *const *into);

#endif
