#include "window/builder.h"

#include "expr/evaluate.h"

enum { NONE = -1 };
/* The most instructions that simplifying one may add. */
enum { MOST_ADDED = 8 };

bool lc_builder_begin(lc_builder *builder, lc_window_program *program, int size, lc_arena *arena)
{
    unsigned slots = 64, room = LC_MIN(2 * size, UINT16_MAX);
    while (slots < room + room / 2)
        slots *= 2;
    *builder = (lc_builder){program, .spare = (int)room - size, .slot_mask = slots - 1,
                            .slots = lc_arena_take(arena, slots * sizeof *builder->slots)};
    program->code = lc_arena_take(arena, room * sizeof *program->code);
    program->facts = lc_arena_take(arena, room * sizeof *program->facts);
    program->params = lc_arena_take(arena, room * sizeof *program->params);
    return builder->slots && program->code && program->facts && program->params;
}

lc_value lc_build_read(lc_builder *builder, lc_instruction instruction, lc_facts facts)
{
    uint64_t bits;
    _Static_assert(sizeof bits == sizeof instruction, "an instruction is hashed as one number");
    memcpy(&bits, &instruction, sizeof bits);
    unsigned at = (unsigned)((bits ^ bits >> 29) * 0x9e3779b97f4a7c15u >> 40);
    for (;; at++) {
        uint16_t *slot = &builder->slots[at & builder->slot_mask];
        if (*slot <= builder->level_start)
            *slot = lc_window_append(builder->program, instruction, facts) + 1;
        if (memcmp(&builder->program->code[*slot - 1], &instruction, sizeof instruction) == 0)
            return *slot - 1;
    }
}

lc_value lc_build_param(lc_builder *builder, uint32_t bits, bool is_int)
{
    lc_window_program *program = builder->program;
    lc_instruction param = {LC_PARAM, is_int, {program->param_count}};
    program->params[program->param_count++] = bits;
    return lc_window_append(program, param, lc_facts_of(param, NULL));
}

static lc_value add(lc_builder *builder, lc_instruction instruction)
{
    return lc_build_read(builder, instruction, lc_facts_of(instruction, builder->program->facts));
}

static lc_value constant(lc_builder *builder, uint32_t bits, bool is_int)
{
    return add(builder, lc_const_instruction(bits, is_int));
}

/* Whether a value is a whole number from `low` to `high`, and never -0. */
static bool is_within(lc_facts facts, int low, int high)
{
    return facts.is_whole && !facts.may_be_minus_zero && facts.low >= low && facts.high <= high;
}

/* Whether a float is made from an int, and equals it. */
static bool is_same_number(const lc_window_program *program, lc_value value)
{
    lc_instruction made = program->code[value];
    lc_facts own = program->facts[value];
    bool converts =
        made.opcode == LC_TO_FLOAT || made.opcode == LC_WRAP_U8 || made.opcode == LC_WRAP_U16;
    return converts && own.is_whole && is_within(program->facts[made.arg[0]], own.low, own.high);
}

/* An earlier value that an instruction would only give again, or NONE. */
static int same_value(const lc_window_program *program, lc_instruction instruction)
{
    if (lc_opcodes[instruction.opcode].arity != 1)
        return NONE;
    lc_value a = instruction.arg[0];
    lc_instruction of_a = program->code[a];
    bool is_converted = of_a.opcode == LC_TO_INT || of_a.opcode == LC_SATURATE_I32;
    lc_facts facts = program->facts[a], of_float = program->facts[is_converted ? of_a.arg[0] : a];
    switch (instruction.opcode) {
    case LC_SATURATE_U8: return is_within(facts, 0, UINT8_MAX) ? a : NONE;
    case LC_SATURATE_U16: return is_within(facts, 0, UINT16_MAX) ? a : NONE;
    case LC_ABS: return is_within(facts, 0, INT32_MAX) ? a : NONE;
    case LC_FLOOR:
    case LC_ROUND: return facts.is_whole ? a : NONE;
    case LC_TO_INT:
    case LC_SATURATE_I32: return is_same_number(program, a) ? of_a.arg[0] : NONE;
    case LC_TO_FLOAT:
        return is_converted && is_within(of_float, INT32_MIN, INT32_MAX) ? of_a.arg[0] : NONE;
    default: return NONE;
    }
}

/* A value that is one constant where a truth value is 1, and another where it is 0. Comparisons
 * give these, and what is done to them can be done to the constants instead. */
typedef struct {
    int truth; /* NONE if the value is not a mask */
    uint32_t yes, no;
} mask;

static bool is_truth(const lc_window_program *program, lc_value value)
{
    return program->code[value].is_int && is_within(program->facts[value], 0, 1);
}

static mask as_mask(const lc_window_program *program, lc_value value)
{
    const lc_instruction *code = program->code, *own = &code[value];
    if ((own->opcode == LC_SELECT || own->opcode == LC_ISELECT) && is_truth(program, own->arg[0]) &&
        code[own->arg[1]].opcode == LC_CONST && code[own->arg[2]].opcode == LC_CONST)
        return (mask){own->arg[0], lc_const_bits(code[own->arg[1]]),
                      lc_const_bits(code[own->arg[2]])};
    return (mask){NONE};
}

static lc_value negation(lc_builder *builder, lc_value truth)
{
    return add(builder, (lc_instruction){LC_IXOR, true, {truth, constant(builder, 1, true)}});
}

static lc_value add_mask(lc_builder *builder, mask m, bool is_int)
{
    if (is_int && m.yes == 1 && m.no == 0)
        return m.truth;
    lc_value yes = constant(builder, m.yes, is_int), no = constant(builder, m.no, is_int);
    return add(builder,
               (lc_instruction){is_int ? LC_ISELECT : LC_SELECT, is_int, {m.truth, yes, no}});
}

/* An instruction on one mask and constants, as a mask; or NONE. */
static int fold_mask(lc_builder *builder, lc_instruction instruction)
{
    const lc_window_program *program = builder->program;
    uint32_t yes[3] = {0}, no[3] = {0};
    int truth = NONE;
    for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++) {
        lc_instruction argument = program->code[instruction.arg[k]];
        mask m = argument.opcode == LC_CONST
                     ? (mask){truth, lc_const_bits(argument), lc_const_bits(argument)}
                     : as_mask(program, instruction.arg[k]);
        if (argument.opcode != LC_CONST && (m.truth == NONE || (truth != NONE && m.truth != truth)))
            return NONE;
        truth = m.truth;
        yes[k] = m.yes;
        no[k] = m.no;
    }
    if (truth == NONE)
        return NONE;
    mask result = {truth, lc_evaluate(instruction.opcode, yes),
                   lc_evaluate(instruction.opcode, no)};
    return add_mask(builder, result, instruction.is_int);
}

/* An instruction on two masks, as one mask, if it gives only two values; else NONE. */
static int join_masks(lc_builder *builder, lc_instruction instruction)
{
    if (lc_opcodes[instruction.opcode].arity != 2)
        return NONE;
    mask a = as_mask(builder->program, instruction.arg[0]);
    mask b = as_mask(builder->program, instruction.arg[1]);
    if (a.truth == NONE || b.truth == NONE)
        return NONE;
    uint32_t gives[4]; /* bit 0 of the index is a's truth, and bit 1 is b's */
    for (int i = 0; i < 4; i++)
        gives[i] = lc_evaluate(instruction.opcode,
                               (uint32_t[3]){i & 1 ? a.yes : a.no, i & 2 ? b.yes : b.no});
    lc_instruction joined = {LC_IXOR, true, {a.truth, b.truth}};
    if (gives[0] == gives[3] && gives[1] == gives[2])
        return add_mask(builder, (mask){add(builder, joined), gives[1], gives[0]},
                        instruction.is_int);
    for (int odd = 0; odd < 4; odd++) { /* the one case that may differ from the other three */
        uint32_t usual = gives[odd ^ 3];
        if (gives[odd ^ 1] != usual || gives[odd ^ 2] != usual)
            continue;
        joined.opcode = odd ? LC_IAND : LC_IOR;
        if (odd == 1 || odd == 2)
            joined.arg[2 - odd] = negation(builder, joined.arg[2 - odd]);
        lc_value truth = add(builder, joined);
        return add_mask(builder,
                        odd ? (mask){truth, gives[odd], usual} : (mask){truth, usual, gives[odd]},
                        instruction.is_int);
    }
    return NONE;
}

/* A choice by a mask, as a choice by its truth value; or NONE. */
static int choose_by_truth(lc_builder *builder, lc_instruction choice)
{
    if (choice.opcode != LC_SELECT && choice.opcode != LC_ISELECT)
        return NONE;
    mask m = as_mask(builder->program, choice.arg[0]);
    if (m.truth == NONE)
        return NONE;
    return add(builder,
               (lc_instruction){choice.opcode,
                                choice.is_int,
                                {m.truth, choice.arg[m.yes ? 1 : 2], choice.arg[m.no ? 1 : 2]}});
}

/* A test of whether an int is 0, without making it a float first; or NONE. */
static int test_as_int(lc_builder *builder, lc_instruction test)
{
    if (test.opcode != LC_EQ)
        return NONE;
    lc_instruction a = builder->program->code[test.arg[0]], b = builder->program->code[test.arg[1]];
    if (a.opcode != LC_TO_FLOAT || b.opcode != LC_CONST || lc_const_bits(b) != 0)
        return NONE;
    return add(builder, (lc_instruction){LC_IEQ, true, {a.arg[0], constant(builder, 0, true)}});
}

lc_value lc_build(lc_builder *builder, lc_instruction instruction)
{
    int count = builder->program->count, value = same_value(builder->program, instruction);
    if (value == NONE && builder->spare >= MOST_ADDED) {
        value = fold_mask(builder, instruction);
        value = value == NONE ? join_masks(builder, instruction) : value;
        value = value == NONE ? choose_by_truth(builder, instruction) : value;
        value = value == NONE ? test_as_int(builder, instruction) : value;
        builder->spare -= builder->program->count - count;
    }
    return value == NONE ? add(builder, instruction) : value;
}
