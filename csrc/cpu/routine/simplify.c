/* Turns instructions into terms, and rewrites those that have a simpler twin with the same bits. */
#include "cpu/routine/parts.h"
#include "expr/evaluate.h"

static int add_term(lc_translation *t, lc_term term)
{
    t->terms[t->term_count] = term;
    return t->term_count++;
}

static int add_number(lc_translation *t, uint32_t bits, bool is_int)
{
    return add_term(t, (lc_term){LC_CONST, is_int, .bits = bits});
}

static bool is_number(const lc_term *term)
{
    return term->opcode == LC_CONST;
}

static bool is_zero(const lc_term *term)
{
    return is_number(term) && term->bits == 0;
}

/* A mask is a choice between two numbers, and `where` compares it with 0. This goes back to the
 * condition that made it. */
static void skip_mask(const lc_term *terms, lc_term *choice)
{
    const lc_term *test = &terms[choice->arg[0]];
    if ((test->opcode != LC_EQ && test->opcode != LC_IEQ) || !is_zero(&terms[test->arg[1]]))
        return;
    const lc_term *mask = &terms[test->arg[0]];
    bool swaps = true;
    int condition = mask->is_int ? test->arg[0] : mask->arg[0];
    if (mask->opcode == LC_SELECT) {
        const lc_term *yes = &terms[mask->arg[1]], *no = &terms[mask->arg[2]];
        swaps = is_zero(no);
        const lc_term *set = swaps ? yes : no;
        if (!(swaps || is_zero(yes)) || !is_number(set) || lc_float(set->bits) == 0)
            return;
    } else if (mask->opcode != LC_TO_FLOAT && !mask->is_int) {
        return;
    }
    *choice = (lc_term){choice->opcode,
                        choice->is_int,
                        {condition, choice->arg[1 + swaps], choice->arg[2 - swaps]},
                        choice->origin};
}

/* Dividing by a power of 2 is multiplying by its inverse, if that is a normal float too. */
static void avoid_division(lc_translation *t, lc_term *term)
{
    const lc_term *divisor = &t->terms[term->arg[1]];
    float inverse = 1 / lc_float(divisor->bits);
    if (is_number(divisor) && (divisor->bits & 0x7fffff) == 0 && isnormal(inverse)) {
        term->opcode = LC_MUL;
        term->arg[1] = add_number(t, lc_bits(inverse), false);
    }
}

/* A window's centre is a tap like any other, so filters subtract a pixel from itself. */
static bool cancels(const lc_translation *t, const lc_term *term)
{
    return term->opcode == LC_SUB && term->arg[0] == term->arg[1] &&
           t->source->facts[t->terms[term->arg[0]].origin].is_whole;
}

static uint32_t table_entry(const lc_translation *t, const lc_term *curve)
{
    const lc_routine_source *source = t->source;
    const lc_term *index = &t->terms[curve->arg[0]];
    uint32_t start = source->params[source->code[curve->origin].arg[1]];
    uint32_t at = start + lc_number_in_form(index->bits, index->is_int, LC_AS_I32, 0);
    return source->table[LC_MIN(at, (uint32_t)source->table_words - 1)];
}

static int simplified(lc_translation *t, lc_term term)
{
    const lc_opcode_info *info = &lc_opcodes[term.opcode];
    bool is_uniform = info->function;
    uint32_t bits[3] = {0};
    for (int k = 0; k < info->arity; k++) {
        is_uniform &= is_number(&t->terms[term.arg[k]]);
        bits[k] = t->terms[term.arg[k]].bits;
    }
    if (is_uniform)
        return add_number(t, lc_evaluate(term.opcode, bits), term.is_int);
    if (cancels(t, &term))
        return add_number(t, 0, false);
    if (term.opcode == LC_CURVE && is_number(&t->terms[term.arg[0]]))
        return add_number(t, table_entry(t, &term), term.is_int);
    if (term.opcode == LC_SELECT || term.opcode == LC_ISELECT)
        skip_mask(t->terms, &term);
    if (term.opcode == LC_DIV)
        avoid_division(t, &term);
    if ((term.opcode == LC_MUL || term.opcode == LC_IMUL) && is_number(&t->terms[term.arg[0]]))
        term = (lc_term){term.opcode, term.is_int, {term.arg[1], term.arg[0]}, term.origin};
    return add_term(t, term);
}

/* Whether an output could tell if argument k of a term were 0 instead of -0. */
static bool passes_minus_zero(const lc_term *term, int k)
{
    switch (term->opcode) {
    case LC_SATURATE_U8:
    case LC_SATURATE_U16:
    case LC_SATURATE_I32:
    case LC_TO_INT:
    case LC_LT:
    case LC_LE:
    case LC_EQ:
    case LC_ABS:
    case LC_EXP:
    case LC_CURVE: return false;
    case LC_MUL: return term->shows_minus_zero && term->arg[0] != term->arg[1];
    case LC_DIV: return term->shows_minus_zero || k == 1;
    case LC_ADD:
    case LC_SUB:
    case LC_FMA:
    case LC_NEG:
    case LC_MINIMUM:
    case LC_MAXIMUM:
    case LC_CLAMP:
    case LC_SELECT:
    case LC_FLOOR:
    case LC_ROUND:
    case LC_SQRT: return term->shows_minus_zero;
    default: return true;
    }
}

bool lc_simplify(lc_translation *t)
{
    const lc_routine_source *source = t->source;
    int count = source->end - source->first;
    int *term_of = lc_arena_take(t->arena, count * sizeof *term_of);
    t->terms = lc_arena_take(t->arena, 2 * count * sizeof *t->terms);
    t->output_terms = lc_arena_take(t->arena, source->output_count * sizeof *t->output_terms);
    if (!term_of || !t->terms || !t->output_terms)
        return false;
    const lc_expr numbers = {.params = (uint32_t *)source->params};
    for (int i = 0; i < count; i++) {
        lc_instruction instruction = source->code[source->first + i];
        lc_term term = {instruction.opcode, instruction.is_int, .origin = source->first + i};
        for (int k = 0; k < lc_term_arity(&term); k++)
            term.arg[k] = term_of[instruction.arg[k] - source->first];
        term_of[i] = lc_is_uniform(instruction)
                         ? add_number(t, lc_uniform_bits(&numbers, instruction), term.is_int)
                         : simplified(t, term);
    }

    for (int i = 0; i < source->output_count; i++) {
        t->output_terms[i] = term_of[source->outputs[i].value - source->first];
        lc_term *output = &t->terms[t->output_terms[i]];
        output->is_needed = output->shows_minus_zero = true;
    }
    for (int i = t->term_count - 1; i >= 0; i--) {
        const lc_term *term = &t->terms[i];
        for (int k = 0; term->is_needed && k < lc_term_arity(term); k++) {
            t->terms[term->arg[k]].is_needed = true;
            t->terms[term->arg[k]].shows_minus_zero |= passes_minus_zero(term, k);
        }
    }
    return true;
}
