#include "cpu/mover.h"

#include "plan/addresses.h"

/* Works out what can be known of a program before any pixel is read. same_as[i] becomes the value
 * that value i is sure to equal, which is i itself unless it is a choice on a known condition. */
static void settle_choices(const lc_expr *expr, const lc_word *skeleton_result, lc_value *same_as)
{
    bool is_known[LC_MAX_CODE] = {false};
    lc_word bits[LC_MAX_CODE] = {0};
    for (int i = 0; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        const uint16_t *arg = instruction.arg;
        const lc_opcode_info *info = &lc_opcodes[instruction.opcode];
        bool chooses = instruction.opcode == LC_SELECT || instruction.opcode == LC_ISELECT;
        same_as[i] = chooses && is_known[arg[0]] ? same_as[arg[bits[arg[0]] ? 1 : 2]] : i;
        is_known[i] = true;
        for (int k = 0; k < info->arity; k++)
            is_known[i] &= is_known[arg[k]];
        if (instruction.opcode == LC_SKELETON_RESULT)
            bits[i] = skeleton_result[arg[1]];
        else if (lc_is_uniform(instruction))
            bits[i] = lc_uniform_bits(expr, instruction);
        else if (info->function && is_known[i])
            LC_BEST(lc_loops)->instruction[instruction.opcode](&bits[i], &bits[arg[0]],
                                                               &bits[arg[1]], &bits[arg[2]], 0, 1);
        else
            is_known[i] = false;
    }
}

/* Finds the LC_INPUT that each output comes from, and the curve on the way or else -1. False if an
 * output is made in some other way. */
static bool trace_outputs(const lc_expr *expr, const lc_word *skeleton_result,
                          lc_instruction *inputs, int *curves)
{
    lc_value same_as[LC_MAX_CODE];
    if (skeleton_result)
        settle_choices(expr, skeleton_result, same_as);
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction last =
            expr->code[skeleton_result ? same_as[expr->outputs[c]] : expr->outputs[c]];
        curves[c] = last.opcode == LC_CURVE ? last.arg[1] : -1;
        inputs[c] = last.opcode == LC_CURVE ? expr->code[last.arg[0]] : last;
        if (inputs[c].opcode != LC_INPUT || inputs[c].arg[0] != inputs[0].arg[0])
            return false;
    }
    return true;
}

bool lc_mover_init(lc_mover *mover, const lc_stage *stage, const lc_curve_values *curves,
                   const lc_word *skeleton_result)
{
    int channels = stage->expr.output_count, size = lc_types[stage->type].size;
    lc_instruction inputs[LC_MAX_OUTPUTS] = {{0}};
    int curve_of[LC_MAX_OUTPUTS] = {0};
    /* Floats cannot move as bytes, because a store changes the bits of a NaN. */
    if (lc_types[stage->type].is_float || channels > LC_MAX_CHANNELS ||
        !trace_outputs(&stage->expr, skeleton_result, inputs, curve_of))
        return false;
    mover->load = inputs[0].arg[0];
    const lc_load *load = &stage->loads[mover->load];
    lc_byte_moves *moves = &mover->moves;
    mover->source_pixel = lc_pixel_size(load->image->shape);
    moves->bytes = channels * size;
    moves->has_tables = stage->curves.output_count > 0;
    if (load->image->shape.type != stage->type || (moves->has_tables && (!curves || size > 1)))
        return false;

    for (int i = 0; i < moves->bytes; i++)
        moves->from[i] = inputs[i / size].arg[1] * size + i % size;
    for (int c = 0; moves->has_tables && c < channels; c++)
        for (int level = 0; level < LC_CURVE_LEVELS; level++)
            moves->tables[c][level] =
                curve_of[c] < 0 ? level : (uint8_t)lc_float(curves[curve_of[c]][level]);
    lc_mover_set_source(mover, lc_load_source(load));
    return true;
}

void lc_mover_set_source(lc_mover *mover, lc_source source)
{
    lc_byte_moves *moves = &mover->moves;
    mover->source = source;
    moves->step = (ptrdiff_t)source.map.dx * mover->source_pixel;
    mover->is_copy = source.map.dx == 1 && moves->step == moves->bytes && !moves->has_tables;
    for (int i = 0; i < moves->bytes; i++)
        mover->is_copy &= moves->from[i] == i;
}

void lc_move(const lc_mover *mover, int x, int y, int n, void *out)
{
    const lc_source *source = &mover->source;
    const uint8_t *first =
        (const uint8_t *)(source->address + lc_map_y(source->map, y) * source->pitch) +
        (ptrdiff_t)lc_map_x(source->map, x) * mover->source_pixel;
    if (mover->is_copy)
        memcpy(out, first, (size_t)n * mover->source_pixel);
    else
        LC_BEST(lc_loops)->move(out, first, &mover->moves, mover->source_pixel, n);
}
