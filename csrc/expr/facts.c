#include "expr/facts.h"

enum { EXACT = 1 << 24 }; /* a float holds every whole number up to this */

static lc_facts whole(int64_t low, int64_t high)
{
    return (lc_facts){(int32_t)LC_MIN(LC_MAX(low, INT32_MIN), INT32_MAX),
                      (int32_t)LC_MAX(LC_MIN(high, INT32_MAX), INT32_MIN), .is_whole = true,
                      .is_never_nan = true};
}

/* Of a float whose exact value would be a whole number in this range. */
static lc_facts whole_float(int64_t low, int64_t high, bool may_be_minus_zero)
{
    if (low < -EXACT || high > EXACT)
        return (lc_facts){.is_never_nan = true};
    lc_facts facts = whole(low, high);
    facts.may_be_minus_zero = may_be_minus_zero && low <= 0 && high >= 0;
    return facts;
}

lc_facts lc_facts_of_type(lc_type type)
{
    const lc_type_facts *of = &lc_types[type];
    return of->is_float ? (lc_facts){0} : whole((int64_t)of->lowest, (int64_t)of->white);
}

static lc_facts of_constant(lc_instruction constant)
{
    uint32_t bits = lc_const_bits(constant);
    float value = lc_float(bits);
    if (constant.is_int)
        return whole((int32_t)bits, (int32_t)bits);
    if (fabsf(value) <= EXACT && floorf(value) == value)
        return whole_float((int64_t)value, (int64_t)value, bits == LC_SIGN_BIT);
    return (lc_facts){.is_never_nan = !isnan(value)};
}

/* Of a value that is one of two. */
static lc_facts either(lc_facts a, lc_facts b)
{
    if (!a.is_whole || !b.is_whole)
        return (lc_facts){.is_never_nan = a.is_never_nan && b.is_never_nan};
    lc_facts facts = whole(LC_MIN(a.low, b.low), LC_MAX(a.high, b.high));
    facts.may_be_minus_zero = a.may_be_minus_zero || b.may_be_minus_zero;
    return facts;
}

/* Of `a` rounded and saturated to a type. */
static lc_facts saturated(lc_facts a, lc_type type)
{
    lc_facts all = lc_facts_of_type(type);
    return a.is_whole
               ? whole(lc_iclamp(a.low, all.low, all.high), lc_iclamp(a.high, all.low, all.high))
               : all;
}

/* Of the low bits of the int `a`. */
static lc_facts wrapped(lc_facts a, lc_type type)
{
    lc_facts all = lc_facts_of_type(type);
    return a.low >= 0 && a.high <= all.high ? whole(a.low, a.high) : all;
}

/* Of whole numbers, which are ints or floats as `is_int` says. Ints saturate. */
static lc_facts in_range(int64_t low, int64_t high, bool is_int, bool may_be_minus_zero)
{
    return is_int ? whole(low, high) : whole_float(low, high, may_be_minus_zero);
}

static lc_facts product(lc_facts a, lc_facts b, bool is_square, bool is_int)
{
    int64_t corners[] = {(int64_t)a.low * b.low, (int64_t)a.low * b.high, (int64_t)a.high * b.low,
                         (int64_t)a.high * b.high};
    int64_t low = corners[0], high = corners[0];
    for (int i = 1; i < LC_COUNT(corners); i++) {
        low = LC_MIN(low, corners[i]);
        high = LC_MAX(high, corners[i]);
    }
    bool has_sign = a.low < 0 || b.low < 0 || a.may_be_minus_zero || b.may_be_minus_zero;
    return in_range(is_square ? LC_MAX(low, 0) : low, high, is_int, has_sign && !is_square);
}

/* The least number of the form 2^n - 1 that is not below `value`, which is not negative. */
static int32_t all_ones(int32_t value)
{
    return value ? INT32_MAX >> (__builtin_clz((unsigned)value) - 1) : 0;
}

/* Of an instruction whose first two arguments, or only argument, are whole. */
static lc_facts of_whole_arguments(lc_instruction instruction, lc_facts a, lc_facts b)
{
    bool is_int = instruction.is_int, minus_zero = a.may_be_minus_zero || b.may_be_minus_zero;
    bool are_natural = a.low >= 0 && b.low >= 0;
    switch (instruction.opcode) {
    case LC_ADD:
    case LC_IADD:
        return in_range((int64_t)a.low + b.low, (int64_t)a.high + b.high, is_int,
                        a.may_be_minus_zero && b.may_be_minus_zero);
    case LC_SUB:
    case LC_ISUB:
        return in_range((int64_t)a.low - b.high, (int64_t)a.high - b.low, is_int,
                        a.may_be_minus_zero);
    case LC_MUL:
    case LC_IMUL: return product(a, b, instruction.arg[0] == instruction.arg[1], is_int);
    case LC_MINIMUM:
    case LC_IMIN: return in_range(LC_MIN(a.low, b.low), LC_MIN(a.high, b.high), is_int, minus_zero);
    case LC_MAXIMUM:
    case LC_IMAX: return in_range(LC_MAX(a.low, b.low), LC_MAX(a.high, b.high), is_int, minus_zero);
    case LC_NEG: return whole_float(-a.high, -a.low, true);
    case LC_ABS: return whole(LC_MAX(LC_MAX(a.low, -a.high), 0), LC_MAX(-a.low, a.high));
    case LC_FLOOR:
    case LC_ROUND:
    case LC_TO_FLOAT: return whole_float(a.low, a.high, a.may_be_minus_zero);
    case LC_TO_INT: return whole(a.low, a.high);
    case LC_SQRT: return (lc_facts){.is_never_nan = a.low >= 0};
    case LC_IAND:
        if (a.low >= 0 || b.low >= 0)
            return whole(0, are_natural ? LC_MIN(a.high, b.high) : a.low >= 0 ? a.high : b.high);
        return (lc_facts){0};
    case LC_IOR:
    case LC_IXOR: return are_natural ? whole(0, all_ones(a.high | b.high)) : (lc_facts){0};
    default: return (lc_facts){0};
    }
}

static lc_facts of_arguments(lc_instruction instruction, const lc_facts of[3])
{
    switch (instruction.opcode) {
    case LC_CONST: return of_constant(instruction);
    case LC_X:
    case LC_Y: return whole(-LC_MAX_SIDE, LC_MAX_SIDE); /* a halo may lie before the image */
    case LC_LT:
    case LC_LE:
    case LC_EQ:
    case LC_ILT:
    case LC_ILE:
    case LC_IEQ: return whole(0, 1);
    case LC_SELECT:
    case LC_ISELECT: return either(of[1], of[2]);
    case LC_CLAMP:
    case LC_ICLAMP: return either(of[0], either(of[1], of[2]));
    case LC_SATURATE_U8: return saturated(of[0], LC_U8);
    case LC_SATURATE_U16: return saturated(of[0], LC_U16);
    case LC_SATURATE_I32: return saturated(of[0], LC_I32);
    case LC_WRAP_U8: return wrapped(of[0], LC_U8);
    case LC_WRAP_U16: return wrapped(of[0], LC_U16);
    default: break;
    }
    int arity = lc_opcodes[instruction.opcode].arity;
    if (of[0].is_whole && (arity == 1 || of[1].is_whole))
        return of_whole_arguments(instruction, of[0], of[1]);
    bool picks = instruction.opcode == LC_MINIMUM || instruction.opcode == LC_MAXIMUM;
    bool keeps = instruction.opcode == LC_NEG || instruction.opcode == LC_ABS;
    return (lc_facts){.is_never_nan =
                          (picks || keeps) && (of[0].is_never_nan || of[1].is_never_nan)};
}

lc_facts lc_facts_of(lc_instruction instruction, const lc_facts *facts)
{
    const lc_opcode_info *info = &lc_opcodes[instruction.opcode];
    lc_facts of[3] = {{0}};
    bool is_uniform = info->function || lc_is_uniform(instruction);
    for (int k = 0; k < info->arity; k++) {
        of[k] = facts[instruction.arg[k]];
        is_uniform &= of[k].is_uniform;
    }
    lc_facts result = of_arguments(instruction, of);
    if (instruction.is_int && !result.is_whole)
        result = lc_facts_of_type(LC_I32);
    result.is_uniform = is_uniform;
    return result;
}
