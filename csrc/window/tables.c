/* A table's source is a list of parts, each of which is a `part` and then its words. */
#include "window/tables.h"

#include "expr/evaluate.h"

enum { MOST_ENTRIES = 1 << 10, MOST_CODE = 96 };
/* In simple instructions: what a look-up costs, and the least that is worth replacing. */
enum { LOOK_UP_COST = 3, LEAST_COST = 16 };

typedef struct {
    int32_t entries;
    int32_t first;      /* the number that the first entry is for */
    int32_t code_count; /* the instructions that follow; if 0, the entries themselves do */
} part;

/* In a table's code, LC_SKELETON_RESULT is the entry's number and the last value is the entry.
 * Parameters have become constants. */
typedef struct {
    part head;
    lc_instruction code[MOST_CODE];
} recipe;

/* What a value depends on, if not on one whole number. */
enum { NUMBERS = -1, MORE = -2 };
/* What becomes of a value if the number that it depends on changes sign. */
typedef enum { UNKNOWN, STAYS, CHANGES_SIGN } symmetry;

typedef struct {
    int index; /* the value that it depends on, NUMBERS or MORE */
    uint8_t symmetry, cost;
    bool is_end;    /* something needs it that depends on more */
    int copied_for; /* 1 + the last value into whose recipe it was copied */
    lc_value copy, renamed;
} notes;

static int cost_of(lc_opcode opcode)
{
    return lc_is_slow(opcode) ? LEAST_COST : opcode == LC_DIV || opcode == LC_SQRT ? 8 : 1;
}

static symmetry symmetry_of(lc_instruction instruction, const notes *all)
{
    int changes = 0;
    for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++) {
        if (all[instruction.arg[k]].symmetry == UNKNOWN)
            return UNKNOWN;
        changes += all[instruction.arg[k]].symmetry == CHANGES_SIGN;
    }
    if (changes == 0 || instruction.opcode == LC_ABS)
        return STAYS;
    if (instruction.opcode == LC_MUL || instruction.opcode == LC_DIV ||
        instruction.opcode == LC_NEG)
        return changes == 2 ? STAYS : CHANGES_SIGN;
    return UNKNOWN;
}

static int common_index(lc_instruction instruction, const notes *all)
{
    if (!lc_opcodes[instruction.opcode].function)
        return lc_is_uniform(instruction) ? NUMBERS : MORE;
    int common = NUMBERS;
    for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++) {
        int index = all[instruction.arg[k]].index;
        if (index != NUMBERS)
            common = common == NUMBERS || common == index ? index : MORE;
    }
    return common;
}

static bool can_index(lc_facts facts)
{
    return facts.is_whole && !facts.may_be_minus_zero &&
           (int64_t)facts.high - facts.low < MOST_ENTRIES && abs(facts.high / 2) < 1 << 24;
}

static void find_indexes(const lc_window_program *program, notes *all)
{
    for (int i = 0; i < program->count; i++) {
        lc_instruction instruction = program->code[i];
        all[i].index = common_index(instruction, all);
        all[i].symmetry = symmetry_of(instruction, all);
        if (all[i].index != MORE)
            continue;
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            all[instruction.arg[k]].is_end = true;
        all[i].index = can_index(program->facts[i]) ? i : MORE;
        all[i].symmetry = instruction.is_int ? UNKNOWN : CHANGES_SIGN;
    }
    for (int p = 0; p < program->plane_count; p++)
        if (program->planes[p].level > 0)
            all[program->planes[p].value].is_end = true;
    for (int c = 0; c < program->output_count; c++)
        all[program->outputs[c]].is_end = true;
}

/* Copies what `end` is made from to a recipe. False if that is too much. */
static bool copy_code(const lc_window_program *program, notes *all, int end, recipe *r)
{
    int path[MOST_CODE], depth = 0;
    path[depth++] = end;
    while (depth > 0) {
        int i = path[depth - 1], k = 0;
        lc_instruction instruction = program->code[i];
        if (i == all[end].index)
            instruction = (lc_instruction){LC_SKELETON_RESULT, instruction.is_int};
        int arity = lc_opcodes[instruction.opcode].arity;
        for (; k < arity && all[instruction.arg[k]].copied_for == end + 1; k++)
            instruction.arg[k] = all[instruction.arg[k]].copy;
        if (r->head.code_count + depth >= MOST_CODE)
            return false;
        if (k < arity) {
            path[depth++] = instruction.arg[k];
            continue;
        }
        if (instruction.opcode == LC_PARAM) {
            uint32_t bits = program->params[instruction.arg[0]];
            instruction = lc_const_instruction(bits, instruction.is_int);
        }
        all[i].copied_for = end + 1;
        all[i].copy = r->head.code_count;
        r->code[r->head.code_count++] = instruction;
        depth--;
    }
    return true;
}

static int words_of(part head)
{
    size_t code = head.code_count * sizeof(lc_instruction);
    return (int)((sizeof head + code) / 4) + (head.code_count ? 0 : head.entries);
}

static part part_at(const uint32_t *words)
{
    part head;
    memcpy(&head, words, sizeof head);
    return head;
}

static bool make_room(lc_table_source *source, int words)
{
    if (source->count + words <= source->capacity)
        return true;
    int capacity = 2 * (source->count + words);
    uint32_t *larger = reallocarray(source->words, capacity, sizeof *larger);
    if (larger)
        *source = (lc_table_source){larger, source->count, capacity};
    return larger != NULL;
}

/* Where a recipe's entries start in the table, to which it is added if it is new; -1 if out of
 * memory. */
static int find_entries(lc_window_program *program, const recipe *r, lc_table_source *source)
{
    int words = words_of(r->head), start = 0;
    for (int at = 0; at < source->count;) {
        part head = part_at(source->words + at);
        if (words_of(head) == words && memcmp(source->words + at, r, 4 * (size_t)words) == 0)
            return start;
        start += head.entries;
        at += words_of(head);
    }
    if (!make_room(source, words))
        return -1;
    memcpy(source->words + source->count, r, 4 * (size_t)words);
    source->count += words;
    program->table_words += r->head.entries;
    return start;
}

/* Adds to `to` a look-up of the value `end` of `from`, whose code is in the recipe. A value that is
 * the same for both signs of its index needs only half the entries. False if out of memory. */
static bool add_look_up(const lc_window_program *from, notes *all, int end, recipe *r,
                        lc_window_program *to, lc_table_source *source)
{
    lc_value index = all[all[end].index].renamed;
    if (all[end].symmetry == STAYS && to->facts[index].low < 0 && to->facts[index].high > 0) {
        lc_instruction magnitude = {LC_ABS, false, {index}};
        index = lc_window_append(to, magnitude, lc_facts_of(magnitude, to->facts));
    }
    r->head.first = to->facts[index].low;
    r->head.entries = to->facts[index].high - r->head.first + 1;
    int start = find_entries(to, r, source);
    lc_instruction curve = {LC_CURVE, from->code[end].is_int, {index, to->param_count}};
    to->params[to->param_count++] = (uint32_t)(start - r->head.first);
    all[end].renamed = lc_window_append(to, curve, from->facts[end]);
    return start >= 0;
}

/* Whether a value is worth a table. Sets its cost to those after it. */
static bool is_costly(lc_instruction instruction, notes *all, int i)
{
    if (all[i].index < 0 || all[i].index == i)
        return false;
    int total = cost_of(instruction.opcode);
    for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
        total += all[instruction.arg[k]].cost;
    bool costly = all[i].is_end && total >= LEAST_COST;
    all[i].cost = costly ? LOOK_UP_COST : LC_MIN(total, LEAST_COST);
    return costly;
}

static bool rewrite(const lc_window_program *from, notes *all, lc_window_program *to,
                    lc_table_source *source)
{
    for (int l = 1; l < from->level_count; l++) {
        to->levels[l].first = to->count;
        for (int i = from->levels[l].first; i < from->levels[l].end; i++) {
            lc_instruction instruction = from->code[i];
            recipe r;
            r.head = (part){0};
            bool has_room = to->count + (from->count - i) < UINT16_MAX;
            if (is_costly(instruction, all, i) && has_room && copy_code(from, all, i, &r)) {
                if (!add_look_up(from, all, i, &r, to, source))
                    return false;
                continue;
            }
            for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
                instruction.arg[k] = all[instruction.arg[k]].renamed;
            all[i].renamed = lc_window_append(to, instruction, from->facts[i]);
        }
        to->levels[l].end = to->count;
    }
    return true;
}

bool lc_find_tables(lc_window_program *program, lc_arena *arena, lc_table_source *source)
{
    int cost = 0;
    for (int i = 0; i < program->count; i++)
        cost += cost_of(program->code[i].opcode) - 1;
    if (cost < LEAST_COST / 2)
        return true;
    const lc_window_program from = *program;
    size_t room = 2 * (size_t)from.count; /* a look-up may take two instructions */
    notes *all = lc_arena_take(arena, from.count * sizeof *all);
    program->code = lc_arena_take(arena, room * sizeof *program->code);
    program->facts = lc_arena_take(arena, room * sizeof *program->facts);
    program->params = lc_arena_take(arena, (from.param_count + from.count) * sizeof *from.params);
    if (!all || !program->code || !program->facts || !program->params)
        return false;
    memcpy(program->params, from.params, from.param_count * sizeof *from.params);
    program->count = 0;
    find_indexes(&from, all);
    if (!rewrite(&from, all, program, source))
        return false;
    for (int p = 0; p < program->plane_count; p++)
        if (program->planes[p].level > 0)
            program->planes[p].value = all[program->planes[p].value].renamed;
    for (int c = 0; c < program->output_count; c++)
        program->outputs[c] = all[program->outputs[c]].renamed;
    return true;
}

bool lc_put_params_in_table(lc_window_program *program, lc_table_source *source)
{
    part head = {program->param_count};
    int words = words_of(head);
    if (!make_room(source, words))
        return false;
    for (int i = 0; i < program->count; i++)
        if (program->code[i].opcode == LC_CURVE)
            program->params[program->code[i].arg[1]] += head.entries;
    memmove(source->words + words, source->words, 4 * (size_t)source->count);
    memcpy(source->words, &head, sizeof head);
    memcpy(source->words + sizeof head / 4, program->params, 4 * (size_t)head.entries);
    source->count += words;
    program->table_words += head.entries;
    program->has_params_in_table = true;
    return true;
}

static uint32_t work_out_entry(const recipe *r, int number)
{
    uint32_t values[MOST_CODE] = {0};
    for (int i = 0; i < r->head.code_count; i++) {
        lc_instruction instruction = r->code[i];
        const uint16_t *arg = instruction.arg;
        if (instruction.opcode == LC_CONST)
            values[i] = lc_const_bits(instruction);
        else if (instruction.opcode == LC_SKELETON_RESULT)
            values[i] = instruction.is_int ? (uint32_t)number : lc_bits((float)number);
        else
            values[i] = lc_evaluate(instruction.opcode,
                                    (uint32_t[]){values[arg[0]], values[arg[1]], values[arg[2]]});
    }
    return values[r->head.code_count - 1];
}

void lc_fill_tables(const uint32_t *source, size_t count, uint32_t *table)
{
    for (const uint32_t *at = source; at < source + count;) {
        recipe r = {part_at(at)};
        if (r.head.code_count == 0)
            memcpy(table, at + sizeof r.head / 4, 4 * (size_t)r.head.entries);
        else
            memcpy(&r, at, 4 * (size_t)words_of(r.head));
        for (int i = 0; r.head.code_count > 0 && i < r.head.entries; i++)
            table[i] = work_out_entry(&r, r.head.first + i);
        table += r.head.entries;
        at += words_of(r.head);
    }
}
