/* Chooses the form of each term. Sums and products of small whole numbers, and of their halves and
 * quarters, are exact in floats. So integers of 8 or 16 bits give the same values, and a vector
 * holds two or four times as many. */
#include "cpu/routine/parts.h"

enum {
    EXACT_IN_FLOATS = 1 << 24,
    MOST_SHIFT = 14,
    /* Fewer narrow terms than this save less than it costs to widen their result. */
    LEAST_NARROW_TERMS = 5,
};

lc_holding lc_holding_of_facts(lc_facts facts, bool is_int)
{
    if (!facts.is_whole || facts.may_be_minus_zero)
        return is_int ? (lc_holding){LC_AS_I32, true, 0, INT32_MIN, INT32_MAX}
                      : (lc_holding){LC_AS_F32};
    lc_form form = lc_form_for(facts.low, facts.high);
    return (lc_holding){form == LC_AS_I32 ? lc_word_form(is_int) : form, true, 0, facts.low,
                        facts.high};
}

lc_holding lc_holding_of_number(uint32_t bits, bool is_int)
{
    if (is_int)
        return (lc_holding){LC_AS_I32, true, 0, (int32_t)bits, (int32_t)bits};
    float m = lc_float(bits);
    for (int shift = 0; shift <= MOST_SHIFT && bits != LC_SIGN_BIT; shift++, m *= 2)
        if (fabsf(m) <= EXACT_IN_FLOATS && m == floorf(m))
            return (lc_holding){LC_AS_F32, true, shift, (int64_t)m, (int64_t)m};
    return (lc_holding){LC_AS_F32};
}

uint32_t lc_number_in_form(uint32_t bits, bool is_int, lc_form form, int shift)
{
    if (form == LC_AS_F32)
        return is_int ? lc_bits((float)(int32_t)bits) : bits;
    uint32_t m = is_int ? bits : (uint32_t)lc_saturate_i32(ldexpf(lc_float(bits), shift));
    return form == LC_AS_U8   ? (m & 0xff) * 0x1010101
           : form < LC_AS_I32 ? (m & 0xffff) * 0x10001
                              : m;
}

typedef struct {
    int64_t low, high;
} range;

static range hull(range a, range b)
{
    return (range){LC_MIN(a.low, b.low), LC_MAX(a.high, b.high)};
}

static range only(int64_t value)
{
    return (range){value, value};
}

static bool has_zero(range a)
{
    return a.low <= 0 && a.high >= 0;
}

static range clamped(range a, int64_t low, int64_t high)
{
    return (range){LC_MIN(LC_MAX(a.low, low), high), LC_MIN(LC_MAX(a.high, low), high)};
}

/* What a term would be in integers. */
typedef struct {
    range result, others; /* the others are what else its lanes must hold on the way */
    int shift;
    bool needs_16_bits, may_be_minus_zero;
} outcome;

static outcome product(range a, range b, bool is_square, int shift)
{
    range all = hull(hull(only(a.low * b.low), only(a.low * b.high)),
                     hull(only(a.high * b.low), only(a.high * b.high)));
    if (is_square)
        all.low = LC_MAX(all.low, 0);
    bool has_sign = (has_zero(a) && b.low < 0) || (has_zero(b) && a.low < 0);
    return (outcome){all, .shift = shift, .needs_16_bits = true,
                     .may_be_minus_zero = has_sign && !is_square};
}

static outcome rounded(range a, int shift)
{
    int64_t half = 1 << shift >> 1;
    return (outcome){{a.low >> shift, (a.high + half) >> shift},
                     only(a.high + half),
                     .may_be_minus_zero = shift > 0 && a.low < 0};
}

static outcome saturated(range a, int shift, int64_t top)
{
    outcome whole = rounded(a, shift);
    return (outcome){clamped(whole.result, 0, top), whole.others};
}

static range of_bits(lc_opcode opcode, range a, range b)
{
    if (opcode == LC_IAND && (a.low >= 0 || b.low >= 0))
        return (range){0, LC_MIN(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX)};
    range both = hull(a, b);
    int64_t ones = 0;
    while (ones < both.high || ~ones > both.low)
        ones = 2 * ones + 1;
    return (range){both.low < 0 ? ~ones : 0, ones};
}

/* False if integers cannot do a term, whose arguments have these ranges at this shift. */
static bool find_outcome(const lc_term *term, const range of[3], int shift, outcome *out)
{
    range a = of[0], b = of[1];
    *out = (outcome){.shift = shift};
    switch (term->opcode) {
    case LC_ADD:
    case LC_IADD: out->result = (range){a.low + b.low, a.high + b.high}; return true;
    case LC_SUB:
    case LC_ISUB: out->result = (range){a.low - b.high, a.high - b.low}; return true;
    case LC_MUL:
    case LC_IMUL: *out = product(a, b, term->arg[0] == term->arg[1], shift); return true;
    case LC_NEG: *out = product(a, only(-1), false, shift); return true;
    case LC_ABS:
        out->result = (range){LC_MAX(LC_MAX(a.low, -a.high), 0), LC_MAX(-a.low, a.high)};
        return true;
    case LC_MINIMUM:
    case LC_IMIN: out->result = (range){LC_MIN(a.low, b.low), LC_MIN(a.high, b.high)}; return true;
    case LC_MAXIMUM:
    case LC_IMAX: out->result = (range){LC_MAX(a.low, b.low), LC_MAX(a.high, b.high)}; return true;
    case LC_LT:
    case LC_LE:
    case LC_EQ:
    case LC_ILT:
    case LC_ILE:
    case LC_IEQ: *out = (outcome){{0, 1}}; return true;
    case LC_SELECT:
    case LC_ISELECT: out->result = hull(b, of[2]); return true;
    case LC_IAND:
    case LC_IOR:
    case LC_IXOR: out->result = of_bits(term->opcode, a, b); return true;
    case LC_RSHIFT:
        if (b.low != b.high || b.low < 0 || b.low > MOST_SHIFT)
            return false;
        *out = (outcome){{a.low >> b.low, a.high >> b.low}, .needs_16_bits = true};
        return true;
    case LC_TO_INT:
    case LC_TO_FLOAT: out->result = a; return shift == 0;
    case LC_WRAP_U8:
    case LC_WRAP_U16: {
        range all = {0, term->opcode == LC_WRAP_U8 ? UINT8_MAX : UINT16_MAX};
        out->result = a.low >= 0 && a.high <= all.high ? a : all;
        return true;
    }
    case LC_FLOOR: *out = (outcome){{a.low >> shift, a.high >> shift}}; return true;
    case LC_ROUND: *out = rounded(a, shift); return true;
    case LC_SATURATE_I32:
        *out = (outcome){rounded(a, shift).result, rounded(a, shift).others};
        return true;
    case LC_SATURATE_U8: *out = saturated(a, shift, UINT8_MAX); return true;
    case LC_SATURATE_U16: *out = saturated(a, shift, UINT16_MAX); return true;
    default: return false;
    }
}

static bool is_condition(const lc_term *term, int k)
{
    return k == 0 && (term->opcode == LC_SELECT || term->opcode == LC_ISELECT);
}

/* Finds the range of a term that is exact, and works it out in integers if that gains. It never
 * narrows an argument, but for a condition. */
static void try_integers(const lc_term *terms, lc_term *term)
{
    bool multiplies = term->opcode == LC_MUL || term->opcode == LC_IMUL, has_floats = false;
    int arity = lc_term_arity(term), shift = 0, size = 1;
    for (int k = 0; k < arity; k++) {
        const lc_term *arg = &terms[term->arg[k]];
        bool counts = arg->opcode != LC_CONST && !is_condition(term, k);
        if (!arg->holding.is_exact)
            return;
        has_floats |= counts && arg->holding.form == LC_AS_F32;
        size = LC_MAX(size, counts ? lc_form_size(arg->holding.form) : 1);
        shift = multiplies ? shift + arg->holding.shift : LC_MAX(shift, arg->holding.shift);
    }
    range of[3] = {{0}}, all = {0};
    for (int k = 0; k < arity; k++) {
        lc_holding arg = terms[term->arg[k]].holding;
        int64_t scale = multiplies || is_condition(term, k) ? 1 : 1 << (shift - arg.shift);
        of[k] = (range){arg.low * scale, arg.high * scale};
        all = hull(all, of[k]);
    }
    outcome out;
    if (shift > MOST_SHIFT || !find_outcome(term, of, shift, &out) ||
        (out.may_be_minus_zero && term->shows_minus_zero && !term->is_int))
        return;
    all = hull(all, hull(out.result, out.others));
    int64_t limit = term->is_int ? INT32_MAX : EXACT_IN_FLOATS;
    range checked = term->is_int ? out.result : all;
    if (checked.low < -limit - term->is_int || checked.high > limit)
        return;
    term->holding =
        (lc_holding){term->holding.form, true, out.shift, out.result.low, out.result.high};

    lc_form form = size == 4 ? LC_AS_I32 : lc_form_for(all.low, all.high);
    if (form == LC_AS_U8 && (size == 2 || shift > 0 || out.needs_16_bits))
        form = LC_AS_I16;
    bool gains_in_32_bits = term->is_int ? lc_opcodes[term->opcode].takes_int[0] || size == 4
                                         : size == 4 && !multiplies;
    if (has_floats || (form == LC_AS_I32 && (shift > 0 || !gains_in_32_bits)))
        return;
    term->in_integers = true;
    term->argument_shift = multiplies ? -1 : shift;
    term->holding.form = form;
}

/* The holding of a term that is worked out by its own instruction. */
static lc_holding in_words(const lc_translation *t, const lc_term *term)
{
    lc_facts facts = t->source->facts[term->origin];
    facts.may_be_minus_zero &= term->shows_minus_zero;
    lc_holding holding = lc_holding_of_facts(facts, term->is_int);
    holding.form = lc_word_form(term->is_int);
    return holding;
}

static bool is_narrow(const lc_term *term)
{
    return term->in_integers && term->holding.form < LC_AS_I32;
}

/* Gives up the narrow terms that are too few to pay for their conversion. An input is free in any
 * form, since each row of it is converted once for all its taps. */
static bool widen_short_runs(lc_translation *t)
{
    uint8_t *run = lc_arena_take(t->arena, t->term_count);
    bool *stays = lc_arena_take(t->arena, t->term_count * sizeof *stays);
    if (!run || !stays)
        return false;
    for (int i = 0; i < t->term_count; i++) {
        const lc_term *term = &t->terms[i];
        int length = 1;
        for (int k = 0; k < lc_term_arity(term); k++)
            length += run[term->arg[k]];
        run[i] = is_narrow(term) ? LC_MIN(length, LEAST_NARROW_TERMS) : 0;
    }
    for (int i = 0; i < t->source->output_count; i++)
        stays[t->output_terms[i]] =
            t->source->outputs[i].form < LC_AS_I32 || t->source->outputs[i].form == LC_FORM_COUNT;
    for (int i = t->term_count - 1; i >= 0; i--) {
        lc_term *term = &t->terms[i];
        if (is_narrow(term) && !stays[i] && run[i] < LEAST_NARROW_TERMS) {
            bool is_on_ints = term->is_int && lc_opcodes[term->opcode].takes_int[0];
            term->in_integers = is_on_ints;
            term->holding.form = lc_word_form(term->is_int);
        }
        for (int k = 0; term->in_integers && k < lc_term_arity(term); k++)
            stays[term->arg[k]] |= is_narrow(term) || !t->terms[term->arg[k]].is_int;
    }
    return true;
}

bool lc_choose_forms(lc_translation *t)
{
    for (lc_term *term = t->terms; term < t->terms + t->term_count; term++) {
        if (!term->is_needed)
            continue;
        if (term->opcode == LC_CONST) {
            term->holding = lc_holding_of_number(term->bits, term->is_int);
        } else if (term->opcode == LC_INPUT) {
            term->holding = t->source->inputs[term->origin - t->source->first];
        } else {
            term->holding = in_words(t, term);
            try_integers(t->terms, term);
        }
    }
    return widen_short_runs(t);
}
