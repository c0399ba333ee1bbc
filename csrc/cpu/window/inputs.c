/* Level 0 of a window program. Its planes are made in groups: the channels of an image that is read
 * as it is, those whose rows repeat, and the rest. */
#include "cpu/window/rings.h"

enum { LONGEST_PERIOD = 16 };

/* How a value changes down a column, if it has no period. */
enum { IRREGULAR = 0, IS_Y = -1, HAS_BITS_OF_Y = -2 };

static int common_period(int a, int b)
{
    int period = a;
    while (a > 0 && b > 0 && period % b != 0)
        period += a;
    return a > 0 && b > 0 && period <= LONGEST_PERIOD ? period : IRREGULAR;
}

/* Of an instruction whose second argument is a number, and whose first follows y in this way. */
static int period_with_number(lc_opcode opcode, int way, double number)
{
    bool is_small = number >= 1 && number <= LONGEST_PERIOD && number == floor(number);
    if (opcode == LC_IXOR)
        return HAS_BITS_OF_Y;
    if (opcode == LC_IAND && is_small && number < LONGEST_PERIOD)
        return 2 << (31 - __builtin_clz((unsigned)number));
    return (opcode == LC_MOD || opcode == LC_IMOD) && way == IS_Y && is_small ? (int)number
                                                                              : IRREGULAR;
}

/* The rows after which an output of a stage repeats, as a Bayer pattern does; 0 if that is not
 * known. */
static int period_of(const lc_stage *stage, int output)
{
    const lc_expr *expr = &stage->without_curves;
    int periods[LC_MAX_CODE] = {0}, last = expr->outputs[output];
    for (int i = 0; i <= last; i++) {
        lc_instruction instruction = expr->code[i];
        const uint16_t *arg = instruction.arg;
        int arity = lc_opcodes[instruction.opcode].arity;
        periods[i] = instruction.opcode == LC_Y ? IS_Y : instruction.opcode != LC_INPUT;
        for (int k = 0; k < arity; k++)
            periods[i] = common_period(periods[i], periods[arg[k]]);
        bool converts = instruction.opcode == LC_TO_FLOAT || instruction.opcode == LC_SATURATE_I32;
        if (converts && periods[arg[0]] == IS_Y)
            periods[i] = IS_Y;
        if (arity == 2 && periods[arg[0]] < 0 && lc_is_uniform(expr->code[arg[1]])) {
            uint32_t bits = lc_uniform_bits(expr, expr->code[arg[1]]);
            double number = lc_is_int(expr, arg[1]) ? (double)(int32_t)bits : lc_float(bits);
            periods[i] = period_with_number(instruction.opcode, periods[arg[0]], number);
        }
    }
    return LC_MAX(periods[last], 0);
}

/* What is known of a plane, given the values of the stage's parameters too. */
static lc_facts facts_of(const lc_stage *stage, const lc_window_plane *plane)
{
    const lc_expr *expr = &stage->without_curves;
    lc_facts facts[LC_MAX_CODE], known = plane->facts;
    int last = expr->outputs[plane->value];
    for (int i = 0; i <= last; i++)
        facts[i] = lc_facts_in_stage(stage, expr, expr->code[i], facts);
    lc_facts own = facts[last];
    bool says_more =
        own.is_whole && (!known.is_whole || (own.low >= known.low && own.high <= known.high));
    return says_more && plane->border != LC_CONSTANT ? own : known;
}

static lc_instruction instruction_of(const lc_stage *stage, const lc_ring *ring)
{
    return stage->expr.code[stage->expr.outputs[ring->plane->value]];
}

/* The load that a ring is a channel of, if its samples can be copied; else NULL. */
static const lc_load *plain_load(const lc_stage *stage, const lc_ring *ring)
{
    lc_instruction instruction = instruction_of(stage, ring);
    if (instruction.opcode != LC_INPUT)
        return NULL;
    const lc_load *load = &stage->loads[instruction.arg[0]];
    bool has_size = lc_types[load->image->shape.type].size == lc_form_size(ring->holding.form);
    return load->map.dx == 1 && has_size ? load : NULL;
}

static bool can_join(const lc_row_maker *maker, const lc_row_maker *alone, const lc_stage *stage)
{
    const lc_ring *first = maker->rings[0], *ring = alone->rings[0];
    for (int i = 0; maker->load && i < maker->ring_count; i++)
        if (instruction_of(stage, maker->rings[i]).arg[1] == instruction_of(stage, ring).arg[1])
            return false;
    return maker->ring_count < LC_MAX_CHANNELS && maker->load == alone->load &&
           (maker->period ? common_period(maker->period, alone->period) : !alone->period) &&
           first->plane->border == ring->plane->border && first->offset.dx == ring->offset.dx &&
           first->offset.dy == ring->offset.dy;
}

void lc_add_input_ring(lc_rings *rings, lc_ring *ring)
{
    const lc_stage *stage = rings->worker->input;
    lc_row_maker *alone = &rings->makers[rings->maker_count], *maker = rings->makers;
    ring->holding = lc_holding_of_facts(facts_of(stage, ring->plane), ring->plane->is_int);
    *alone = (lc_row_maker){.rings = {ring}};
    alone->makes_border = rings->program->is_direct || ring->plane->border == LC_WRAP;
    if (!alone->makes_border) {
        alone->load = plain_load(stage, ring);
        alone->period = period_of(stage, ring->plane->value);
    }
    while (maker < alone && !can_join(maker, alone, stage))
        maker++;
    rings->maker_count += maker == alone;
    maker->period = common_period(maker->period, alone->period);
    maker->rings[maker->ring_count++] = ring;
    ring->maker = maker;
}

/* Leaves only the maker's outputs in a program. False if out of memory. */
static bool narrow_to(const lc_row_maker *maker, lc_expr *expr, lc_arena *arena)
{
    void *storage = lc_arena_take(arena, lc_expr_size(expr));
    if (!storage)
        return false;
    lc_expr copy = lc_expr_copy(expr, storage);
    copy.output_count = maker->ring_count;
    for (int i = 0; i < maker->ring_count; i++)
        copy.outputs[i] = expr->outputs[maker->rings[i]->plane->value];
    lc_expr_prune(&copy);
    *expr = copy;
    return true;
}

bool lc_prepare_input(lc_rings *rings, lc_row_maker *maker)
{
    if (maker->load)
        return true;
    lc_stage *stage = lc_arena_take(&rings->arena, sizeof *stage);
    if (!stage)
        return false;
    *stage = *rings->worker->input;
    return narrow_to(maker, &stage->expr, &rings->arena) &&
           narrow_to(maker, &stage->without_curves, &rings->arena) &&
           (maker->interpreter = lc_interpreter_new(stage)) != NULL;
}

static void copy_channels(const lc_rings *rings, const lc_row_maker *maker, int x, int y, int n,
                          uint8_t *const *into)
{
    lc_source source = lc_load_source(maker->load);
    void *rows[LC_MAX_CHANNELS];
    memcpy(rows, rings->spare, sizeof rows);
    for (int i = 0; i < maker->ring_count; i++)
        rows[instruction_of(rings->worker->input, maker->rings[i]).arg[1]] = into[i];
    lc_split_channels(rows, &source, maker->load->image->shape, x, y, n);
}

void lc_make_input(const lc_rings *rings, const lc_row_maker *maker, int x, int y, int n,
                   uint8_t *const *into)
{
    if (maker->load) {
        copy_channels(rings, maker, x, y, n, into);
        return;
    }
    lc_border border = rings->worker->step.border;
    void *words[LC_MAX_CHANNELS];
    for (int i = 0; i < maker->ring_count; i++) {
        const lc_window_plane *plane = maker->rings[i]->plane;
        border.mode = plane->border;
        border.value[i] =
            plane->border == LC_CONSTANT ? rings->program->params[plane->constant] : 0;
        words[i] = maker->rings[i]->holding.form < LC_AS_I32 ? rings->spare[i] : into[i];
    }
    lc_offset offset = maker->rings[0]->offset;
    lc_interpret_bordered(maker->interpreter, &border, NULL, x + offset.dx, y + offset.dy, n,
                          words);
    for (int i = 0; i < maker->ring_count; i++) {
        const lc_ring *ring = maker->rings[i];
        if (words[i] != into[i])
            rings->loops->convert[lc_word_form(ring->plane->is_int)][ring->holding.form](
                into[i], words[i], 1, n);
    }
}
