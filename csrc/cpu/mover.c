#include "cpu/mover.h"

#include "expr/evaluate.h"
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
            bits[i] = lc_evaluate(instruction.opcode,
                                  (uint32_t[]){bits[arg[0]], bits[arg[1]], bits[arg[2]]});
        else
            is_known[i] = false;
    }
}

/* Where an output of a stage comes from. */
typedef struct {
    lc_instruction input; /* an LC_INPUT */
    int curve;            /* that the sample goes through, or -1 */
} origin;

/* False if the stage does more than a mover can. */
static bool find_origins(const lc_stage *stage, const lc_word *skeleton_result, origin *origins)
{
    const lc_expr *expr = &stage->expr;
    if (expr->output_count > LC_MAX_CHANNELS)
        return false;
    lc_value same_as[LC_MAX_CODE];
    if (skeleton_result)
        settle_choices(expr, skeleton_result, same_as);
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction last =
            expr->code[skeleton_result ? same_as[expr->outputs[c]] : expr->outputs[c]];
        origins[c] = last.opcode == LC_CURVE ? (origin){expr->code[last.arg[0]], last.arg[1]}
                                             : (origin){last, -1};
        if (origins[c].input.opcode != LC_INPUT ||
            origins[c].input.arg[0] != origins[0].input.arg[0])
            return false;
    }
    /* Floats cannot move as they are, because a store changes the bits of a NaN. */
    lc_type from = stage->loads[origins[0].input.arg[0]].image->shape.type;
    return stage->curves.output_count > 0 ? from == LC_U8
                                          : from == stage->type && !lc_types[from].is_float;
}

bool lc_can_move(const lc_stage *stage)
{
    return find_origins(stage, NULL, (origin[LC_MAX_CHANNELS]){0});
}

/* A channel without a curve gets a table that changes only its type. */
static void fill_tables(lc_byte_moves *moves, lc_type type, const origin *origins,
                        const lc_curve_values *curves)
{
    float levels[LC_CURVE_LEVELS];
    for (int i = 0; i < LC_CURVE_LEVELS; i++)
        levels[i] = (float)i;
    moves->tables_agree = true;
    for (int c = 0; c < moves->bytes / moves->size; c++) {
        const void *values = origins[c].curve < 0 ? (const void *)levels : curves[origins[c].curve];
        LC_BEST(lc_loops)->store[type](moves->tables[c], &values, 1, LC_CURVE_LEVELS);
        moves->tables_agree &=
            memcmp(moves->tables[c], moves->tables[0], LC_CURVE_LEVELS * moves->size) == 0;
        moves->from[c] = origins[c].input.arg[1];
    }
}

bool lc_mover_init(lc_mover *mover, const lc_stage *stage, const lc_curve_values *curves,
                   const lc_word *skeleton_result)
{
    origin origins[LC_MAX_CHANNELS] = {0};
    lc_byte_moves *moves = &mover->moves;
    moves->has_tables = stage->curves.output_count > 0;
    if ((moves->has_tables && !curves) || !find_origins(stage, skeleton_result, origins))
        return false;
    int size = moves->size = lc_types[stage->type].size;
    mover->load = origins[0].input.arg[0];
    moves->source_bytes = lc_pixel_size(stage->loads[mover->load].image->shape);
    moves->bytes = stage->expr.output_count * size;
    if (moves->has_tables)
        fill_tables(moves, stage->type, origins, curves);
    else
        for (int i = 0; i < moves->bytes; i++)
            moves->from[i] = origins[i / size].input.arg[1] * size + i % size;
    lc_mover_set_source(mover, lc_load_source(&stage->loads[mover->load]));
    return true;
}

void lc_mover_set_source(lc_mover *mover, lc_source source)
{
    lc_byte_moves *moves = &mover->moves;
    mover->source = source;
    moves->step = (ptrdiff_t)source.map.dx * moves->source_bytes;
    moves->keeps_order = source.map.dx == 1 && moves->source_bytes == moves->bytes &&
                         (!moves->has_tables || moves->size == 1);
    for (int i = 0; moves->keeps_order && i < moves->bytes; i++)
        moves->keeps_order &= moves->from[i] == i;
}

void lc_move(const lc_mover *mover, int x, int y, int n, void *out)
{
    const lc_source *source = &mover->source;
    uintptr_t first = source->address + lc_map_y(source->map, y) * source->pitch +
                      (ptrdiff_t)lc_map_x(source->map, x) * mover->moves.source_bytes;
    LC_BEST(lc_loops)->move(out, (const uint8_t *)first, &mover->moves, n);
}
