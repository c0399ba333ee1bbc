#include "cuda/window/shortcuts.h"

#include <stdlib.h>

/* The neat form must save one instruction in so many, to be worth its compile. */
enum { LEAST_SAVING = 12 };
/* The instructions that it saves. */
enum { PRODUCT_SAVING = 1, SUM_SAVING = 1, QUOTIENT_SAVING = 2, ROOT_SAVING = 5 };
/* A float holds all the whole numbers below this. */
enum { TOO_LARGE = 1 << 24 };

static void add_use(lc_value_notes *notes, bool as_byte)
{
    notes->uses++;
    notes->byte_uses += as_byte;
}

/* Whether all that a stage does is to store the skeleton's result as u8. */
static bool only_stores_bytes(const lc_key_stage *stage)
{
    const lc_instruction *code = (const lc_instruction *)(stage + 1);
    for (int i = 0; i < stage->pixel.instruction_count; i++)
        if (code[i].opcode != LC_SKELETON_RESULT)
            return false;
    return stage->type == LC_U8;
}

static void count_uses(const lc_window_key *key, bool stores_bytes, lc_value *outputs,
                       lc_value_notes *notes)
{
    const lc_instruction *code = lc_key_code(key);
    for (int c = 0; c < key->output_count; c++) {
        lc_instruction last = code[key->outputs[c]];
        outputs[c] = stores_bytes && last.opcode == LC_SATURATE_U8 ? last.arg[0] : key->outputs[c];
        add_use(&notes[outputs[c]], stores_bytes);
    }
    for (int i = 0; i < key->plane_count; i++)
        if (key->planes[i].level > 0)
            add_use(&notes[key->planes[i].value], false);
    for (int v = key->count - 1; v >= 0; v--) {
        /* A choice that is only rounded rounds what it chooses. */
        bool passes_on = code[v].opcode == LC_SELECT && notes[v].byte_uses == notes[v].uses;
        for (int k = 0; notes[v].uses && k < lc_opcodes[code[v].opcode].arity; k++)
            add_use(&notes[code[v].arg[k]], passes_on || code[v].opcode == LC_SATURATE_U8);
    }
}

int lc_fused_term(lc_instruction sum, const lc_value_notes *notes)
{
    if (sum.opcode != LC_ADD && sum.opcode != LC_SUB)
        return -1;
    return notes[sum.arg[1]].is_exact_product ? 1 : notes[sum.arg[0]].is_exact_product ? 0 : -1;
}

/* The parameter by which an instruction multiplies a whole number below 2^16; or -1. */
static int factor_of(const lc_window_key *key, lc_instruction product)
{
    for (int k = 0; product.opcode == LC_MUL && k < 2; k++) {
        lc_facts other = lc_key_facts(key)[product.arg[!k]];
        if (lc_key_code(key)[product.arg[k]].opcode == LC_PARAM && other.is_whole &&
            other.low >= -UINT16_MAX && other.high <= UINT16_MAX)
            return product.arg[k];
    }
    return -1;
}

static bool stays_whole(lc_instruction instruction, const lc_value_notes *notes)
{
    switch (instruction.opcode) {
    case LC_PARAM: return !instruction.is_int;
    case LC_ABS:
    case LC_NEG: return notes[instruction.arg[0]].stays_whole;
    case LC_ADD:
    case LC_SUB:
    case LC_MUL:
        return notes[instruction.arg[0]].stays_whole && notes[instruction.arg[1]].stays_whole;
    default: return false;
    }
}

static int size_of(lc_instruction instruction, lc_facts facts, const lc_value_notes *notes)
{
    if (instruction.opcode == LC_ADD || instruction.opcode == LC_SUB)
        return LC_MIN(notes[instruction.arg[0]].size + notes[instruction.arg[1]].size, TOO_LARGE);
    if (instruction.is_int)
        return TOO_LARGE;
    if (instruction.opcode == LC_PARAM)
        return UINT16_MAX;
    return facts.is_whole ? LC_MAX(facts.high, -facts.low) : TOO_LARGE;
}

static bool are_in_line(lc_instruction a, lc_instruction b)
{
    return a.opcode == LC_INPUT && b.opcode == LC_INPUT && a.arg[0] == b.arg[0] &&
           (a.arg[1] == b.arg[1] || a.arg[2] == b.arg[2]);
}

/* Regroups (start + tap) + tap, if it is exact and the taps share a row or a column. Exact sums
 * have the same bits in any order. */
static bool regroup(const lc_instruction *code, int v, lc_value_notes *notes)
{
    lc_instruction sum = code[v];
    if (sum.opcode != LC_ADD || notes[v].size == TOO_LARGE)
        return false;
    lc_instruction inner = code[sum.arg[0]];
    const lc_value_notes *of_inner = &notes[sum.arg[0]];
    if (inner.opcode != LC_ADD || of_inner->uses > 1 ||
        !are_in_line(code[inner.arg[1]], code[sum.arg[1]]))
        return false;
    bool is_one =
        of_inner->line == LC_ONE_LINE || are_in_line(code[inner.arg[0]], code[sum.arg[1]]);
    notes[v].line = is_one ? LC_ONE_LINE : LC_REGROUPED;
    notes[v].before_line = of_inner->line == LC_REGROUPED ? of_inner->before_line : inner.arg[0];
    return !is_one;
}

/* Notes the shortcut that neat numbers allow a value, and returns the instructions that it saves.
 */
static int find_neat_shortcut(const lc_window_key *key, int v, lc_value_notes *notes)
{
    const lc_instruction *code = lc_key_code(key);
    const lc_facts *facts = lc_key_facts(key);
    const uint16_t *arg = code[v].arg;
    if (code[v].opcode == LC_SQRT && notes[v].byte_uses == notes[v].uses &&
        notes[arg[0]].stays_whole && !facts[arg[0]].is_whole) {
        notes[v].needs_neat = notes[arg[0]].is_wanted_whole = true;
        return ROOT_SAVING;
    }
    if (code[v].opcode == LC_DIV && code[arg[1]].opcode == LC_PARAM &&
        (facts[arg[0]].is_whole || notes[arg[0]].size < TOO_LARGE)) {
        notes[v].needs_neat = notes[arg[0]].is_wanted_whole = true;
        notes[arg[1]].must_be |= LC_USUAL_DIVISOR;
        return QUOTIENT_SAVING;
    }
    if (regroup(code, v, notes)) {
        notes[v].needs_neat = notes[v].is_wanted_whole = !facts[v].is_whole;
        return notes[v].needs_neat ? SUM_SAVING : 0;
    }
    bool is_sum = code[v].opcode == LC_ADD || code[v].opcode == LC_SUB;
    for (int k = 0; is_sum && k < 2 && lc_fused_term(code[v], notes) < 0; k++) {
        int factor = factor_of(key, code[arg[k]]);
        if (factor >= 0 && notes[arg[k]].uses == 1) {
            notes[arg[k]].is_exact_product = notes[arg[k]].needs_neat = true;
            notes[factor].must_be |= LC_SHORT;
            return PRODUCT_SAVING;
        }
    }
    return 0;
}

static void find_neat_form(const lc_window_key *key, lc_value_notes *notes)
{
    const lc_instruction *code = lc_key_code(key);
    const lc_facts *facts = lc_key_facts(key);
    lc_window_level level = key->levels[key->level_count - 1];
    int saving = 0, size = 0;
    for (int v = level.first; v < level.end; v++) {
        notes[v].stays_whole = facts[v].is_whole || stays_whole(code[v], notes);
        notes[v].size = size_of(code[v], facts[v], notes);
        saving += notes[v].uses ? find_neat_shortcut(key, v, notes) : 0;
        size += !facts[v].is_uniform && code[v].opcode != LC_INPUT;
    }
    for (int v = level.end - 1; v >= level.first; v--) {
        lc_value_notes *own = &notes[v];
        if (saving * LEAST_SAVING < size) {
            own->is_exact_product &= !own->needs_neat;
            own->line = own->needs_neat ? 0 : own->line;
            own->needs_neat = false;
            own->must_be = 0;
        } else if (own->is_wanted_whole && !facts[v].is_whole) {
            own->must_be |= code[v].opcode == LC_PARAM ? LC_WHOLE : 0;
            for (int k = 0; k < lc_opcodes[code[v].opcode].arity; k++)
                notes[code[v].arg[k]].is_wanted_whole = true;
        }
    }
}

lc_value_notes *lc_find_shortcuts(const lc_window_key *key, const lc_key_stage *after,
                                  lc_value outputs[LC_MAX_CHANNELS])
{
    lc_value_notes *notes = calloc(key->count, sizeof *notes);
    if (!notes)
        return NULL;
    count_uses(key, only_stores_bytes(after), outputs, notes);
    /* A product of whole numbers that is whole too was not rounded. */
    for (int v = 0; v < key->count; v++)
        notes[v].is_exact_product = lc_key_code(key)[v].opcode == LC_MUL &&
                                    lc_key_facts(key)[v].is_whole && notes[v].uses == 1;
    if (key->layout.levels[key->level_count - 1].rows > 1)
        find_neat_form(key, notes);
    return notes;
}
