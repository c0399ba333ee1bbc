/* Adds instructions to a window program. One that the level already has is not added again, and one
 * that the facts show to be needless is left out. Parameters are never compared, so the program's
 * instructions do not depend on their values. */
#ifndef LC_WINDOW_BUILDER_H
#define LC_WINDOW_BUILDER_H

#include "window/program.h"

typedef struct {
    lc_window_program *program;
    int level_start; /* earlier instructions are another level's */
    int spare;       /* the room that simplifying may still take */
    uint16_t *slots; /* a hash table of instructions: each one's index + 1 */
    unsigned slot_mask;
} lc_builder;

/* Gives an empty program room for `size` calls of the functions below. False if out of memory. */
bool lc_builder_begin(lc_builder *builder, lc_window_program *program, int size, lc_arena *arena);

/* A constant, or an instruction of kernels/math/arith.h. */
lc_value lc_build(lc_builder *builder, lc_instruction instruction);

/* A tap or a look-up, of which the caller knows the facts. */
lc_value lc_build_read(lc_builder *builder, lc_instruction instruction, lc_facts facts);

lc_value lc_build_param(lc_builder *builder, uint32_t bits, bool is_int);

#endif
