/* Between a stage's images and the rows that routines work on. */
#include "cpu/routine.h"

lc_facts lc_facts_in_stage(const lc_stage *stage, const lc_expr *expr, lc_instruction instruction,
                           const lc_facts *facts)
{
    if (instruction.opcode == LC_INPUT)
        return lc_facts_of_type(stage->loads[instruction.arg[0]].image->shape.type);
    if (lc_is_uniform(instruction)) {
        uint32_t bits = lc_uniform_bits(expr, instruction);
        instruction = lc_const_instruction(bits, instruction.is_int);
    }
    return lc_facts_of(instruction, facts);
}

void lc_split_channels(void *const *rows, const lc_source *source, lc_shape shape, int x, int y,
                       int n)
{
    const void *first = (const void *)(source->address + lc_map_y(source->map, y) * source->pitch +
                                       lc_map_x(source->map, x) * lc_pixel_size(shape));
    int size = lc_types[shape.type].size;
    if (size < 4)
        LC_WIDEST(lc_strand_loops)->split[size - 1][shape.channels - 1](rows, first, n);
    else
        LC_BEST(lc_loops)->load[shape.type][shape.channels - 1](rows, first, 1, n);
}

void lc_join_channels(void *pixels, const void *const *rows, lc_type type, int channels, int n)
{
    int size = lc_types[type].size;
    if (size < 4)
        LC_WIDEST(lc_strand_loops)->join[size - 1][channels - 1](pixels, rows, n);
    else
        LC_BEST(lc_loops)->store[type](pixels, rows, channels, n);
}
