#include "expr/expr.h"

#include <assert.h>
#include <string.h>

#define INT_int true
#define INT_float false
#define UNARY(NAME, function, R, A) [LC_##NAME] = {#function, 1, INT_##R, {INT_##A}},
#define BINARY(NAME, function, R, A, B) [LC_##NAME] = {#function, 2, INT_##R, {INT_##A, INT_##B}},
#define TERNARY(NAME, function, R, A, B, C)                                                        \
    [LC_##NAME] = {#function, 3, INT_##R, {INT_##A, INT_##B, INT_##C}},

const lc_opcode_info lc_opcodes[LC_OPCODE_COUNT] = {
    [LC_LOOKUP] = {.arity = 1}, [LC_CURVE] = {.arity = 1}, LC_INSTRUCTIONS(UNARY, BINARY, TERNARY)};

bool lc_is_slow(lc_opcode opcode)
{
    switch (opcode) {
    case LC_LOOKUP:
    case LC_MOD:
    case LC_IDIV:
    case LC_IMOD:
    case LC_POW:
    case LC_ATAN2:
    case LC_CBRT:
    case LC_SRGB_POWER:
    case LC_EXP:
    case LC_LOG:
    case LC_SIN:
    case LC_COS: return true;
    default: return false;
    }
}

lc_expr *lc_draft_begin(lc_draft *draft)
{
    draft->expr = (lc_expr){.code = draft->code, .params = draft->params};
    return &draft->expr;
}

lc_value lc_append(lc_expr *expr, lc_instruction instruction)
{
    assert(expr->count < LC_MAX_CODE);
    expr->code[expr->count] = instruction;
    return expr->count++;
}

void lc_add_output(lc_expr *expr, lc_value value)
{
    assert(expr->output_count < LC_MAX_OUTPUTS);
    expr->outputs[expr->output_count++] = value;
}

lc_value lc_as_float(lc_expr *expr, lc_value value)
{
    if (!lc_is_int(expr, value))
        return value;
    return lc_append(expr, (lc_instruction){LC_TO_FLOAT, false, {value}});
}

lc_value lc_emit3(lc_expr *expr, lc_opcode opcode, lc_value a, lc_value b, lc_value c)
{
    const lc_opcode_info *info = &lc_opcodes[opcode];
    lc_instruction instruction = {opcode, info->is_int, {a, b, c}};
    assert(info->arity <= 3);
    for (int i = 0; i < info->arity; i++) {
        if (!info->takes_int[i])
            instruction.arg[i] = lc_as_float(expr, instruction.arg[i]);
        assert(lc_is_int(expr, instruction.arg[i]) == info->takes_int[i]);
    }
    return lc_append(expr, instruction);
}

lc_value lc_emit2(lc_expr *expr, lc_opcode opcode, lc_value a, lc_value b)
{
    return lc_emit3(expr, opcode, a, b, 0);
}

lc_value lc_emit1(lc_expr *expr, lc_opcode opcode, lc_value a)
{
    return lc_emit3(expr, opcode, a, 0, 0);
}

lc_value lc_emit_input(lc_expr *expr, int input, lc_shape shape, int c)
{
    bool is_int = lc_types[shape.type].computes_as_int;
    return lc_append(expr,
                     (lc_instruction){LC_INPUT, is_int, {input, shape.channels == 1 ? 0 : c}});
}

lc_value lc_emit_rounded(lc_expr *expr, lc_value value, lc_type type)
{
    switch (type) {
    case LC_U8: return lc_emit1(expr, LC_SATURATE_U8, value);
    case LC_U16: return lc_emit1(expr, LC_SATURATE_U16, value);
    case LC_I32: return lc_is_int(expr, value) ? value : lc_emit1(expr, LC_SATURATE_I32, value);
    default: return lc_as_float(expr, value);
    }
}

lc_value lc_emit_cast(lc_expr *expr, lc_value sample, lc_type from, lc_type to)
{
    bool has_more_levels = lc_types[from].levels && lc_types[from].levels < lc_types[to].levels;
    return from == to || has_more_levels ? sample : lc_emit_rounded(expr, sample, to);
}

lc_value lc_param_bits(lc_expr *expr, uint32_t bits, bool is_int)
{
    lc_value value = lc_append(expr, (lc_instruction){LC_PARAM, is_int, {expr->param_count}});
    expr->params[expr->param_count++] = bits;
    return value;
}

lc_value lc_param(lc_expr *expr, double value)
{
    return lc_param_bits(expr, lc_bits((float)value), false);
}

lc_value lc_int_param(lc_expr *expr, int32_t value)
{
    return lc_param_bits(expr, (uint32_t)value, true);
}

static lc_value constant(lc_expr *expr, uint32_t bits, bool is_int)
{
    return lc_append(expr, lc_const_instruction(bits, is_int));
}

lc_value lc_const(lc_expr *expr, float value)
{
    return constant(expr, lc_bits(value), false);
}

lc_value lc_int_const(lc_expr *expr, int32_t value)
{
    return constant(expr, (uint32_t)value, true);
}

void lc_expr_prune(lc_expr *expr)
{
    bool needed[LC_MAX_CODE] = {false};
    for (int i = 0; i < expr->output_count; i++)
        needed[expr->outputs[i]] = true;
    for (int i = expr->count - 1; i >= 0; i--)
        for (int k = 0; needed[i] && k < lc_opcodes[expr->code[i].opcode].arity; k++)
            needed[expr->code[i].arg[k]] = true;

    lc_value renamed[LC_MAX_CODE] = {0};
    int count = expr->count;
    expr->count = expr->param_count = 0; /* rewritten in place: writing never overtakes reading */
    for (int i = 0; i < count; i++) {
        lc_instruction instruction = expr->code[i];
        if (!needed[i])
            continue;
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            instruction.arg[k] = renamed[instruction.arg[k]];
        renamed[i] = instruction.opcode == LC_PARAM
                         ? lc_param_bits(expr, expr->params[instruction.arg[0]], instruction.is_int)
                         : lc_append(expr, instruction);
    }
    for (int i = 0; i < expr->output_count; i++)
        expr->outputs[i] = renamed[expr->outputs[i]];
}

size_t lc_expr_size(const lc_expr *expr)
{
    return expr->param_count * sizeof *expr->params + expr->count * sizeof *expr->code;
}

lc_expr lc_expr_copy(const lc_expr *expr, void *storage)
{
    lc_expr copy = *expr;
    copy.params = memcpy(storage, expr->params, expr->param_count * sizeof *expr->params);
    copy.code =
        memcpy(copy.params + copy.param_count, expr->code, expr->count * sizeof *expr->code);
    return copy;
}
