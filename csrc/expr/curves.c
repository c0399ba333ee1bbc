#include "expr/curves.h"

#include <string.h>

/* What a value depends on, if not on one level. */
enum { NUMBERS = -1, MORE = -2 };

/* In simple instructions: what looking a curve up costs, and the least that is worth replacing. */
enum { LOOK_UP_COST = 3, LEAST_COST = 8 };

enum { MAX_CURVES = 8 }; /* of one stage */

static int cost_of(lc_opcode opcode)
{
    switch (opcode) {
    case LC_SATURATE_U8:
    case LC_SATURATE_U16:
    case LC_CLAMP: return 2;
    case LC_DIV:
    case LC_SRGB_LEVEL:
    case LC_SQRT: return LEAST_COST;
    default: return lc_is_slow(opcode) ? LEAST_COST : 1;
    }
}

/* The level that an instruction depends on, given `level_of` the values before it. */
static int common_level(lc_instruction instruction, const int16_t *level_of)
{
    int arity = lc_opcodes[instruction.opcode].arity, common = NUMBERS;
    if (arity == 0)
        return lc_is_uniform(instruction) ? NUMBERS : MORE;
    for (int k = 0; k < arity; k++) {
        int level = level_of[instruction.arg[k]];
        if (level != NUMBERS)
            common = common == NUMBERS || common == level ? level : MORE;
    }
    return common;
}

/* Fills `level_of` each value, and marks the ends of the curves: the values that are outputs, or
 * that meet something which depends on more than their level. */
static void find_curves(const lc_expr *expr, const bool *is_level, int16_t *level_of, bool *is_end)
{
    for (int i = 0; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        int level = common_level(instruction, level_of);
        for (int k = 0; level == MORE && k < lc_opcodes[instruction.opcode].arity; k++)
            is_end[instruction.arg[k]] = true;
        level_of[i] = (int16_t)(level == MORE && is_level[i] ? i : level);
    }
    for (int c = 0; c < expr->output_count; c++)
        is_end[expr->outputs[c]] = true;
}

/* Appends an instruction unless it is there already, so that channels can share a curve. */
static lc_value append_once(lc_expr *curves, lc_instruction instruction)
{
    for (int i = 0; i < curves->count; i++)
        if (memcmp(&curves->code[i], &instruction, sizeof instruction) == 0)
            return (lc_value)i;
    return lc_append(curves, instruction);
}

/* Copies what `end` is made from to `curves`, and returns its copy. */
static lc_value copy_curve(const lc_expr *expr, int end, int level, lc_expr *curves)
{
    bool needed[LC_MAX_CODE] = {false};
    needed[end] = true;
    for (int i = end; i >= 0; i--)
        for (int k = 0; needed[i] && i != level && k < lc_opcodes[expr->code[i].opcode].arity; k++)
            needed[expr->code[i].arg[k]] = true;

    lc_value renamed[LC_MAX_CODE] = {0};
    for (int i = 0; i <= end; i++) {
        if (!needed[i])
            continue;
        lc_instruction instruction =
            i == level ? (lc_instruction){LC_SKELETON_RESULT} : expr->code[i];
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            instruction.arg[k] = renamed[instruction.arg[k]];
        renamed[i] = append_once(curves, instruction);
    }
    return renamed[end];
}

/* The number of the curve that ends at `value`, which is added if it is new. */
static int add_curve(lc_expr *curves, lc_value value, bool gives_levels)
{
    if (gives_levels && !lc_curve_gives_bytes(curves->code[value]))
        value = append_once(curves, (lc_instruction){LC_SATURATE_U8, false, {value}});
    for (int k = 0; k < curves->output_count; k++)
        if (curves->outputs[k] == value)
            return k;
    lc_add_output(curves, value);
    return curves->output_count - 1;
}

/* Copies the parameters that `curves` uses from `expr`, and numbers them from 0. */
static void copy_params(const lc_expr *expr, lc_expr *curves)
{
    for (int i = 0; i < curves->count; i++) {
        if (curves->code[i].opcode == LC_PARAM) {
            curves->params[curves->param_count] = expr->params[curves->code[i].arg[0]];
            curves->code[i].arg[0] = curves->param_count++;
        }
    }
}

/* Fills `curves`, and sets curve_at[i] to 1 + the number of the curve that replaces value i. */
static void choose_curves(const lc_expr *expr, const bool *is_level, const int16_t *level_of,
                          const bool *is_end, lc_expr *curves, uint8_t *curve_at)
{
    uint8_t cost[LC_MAX_CODE] = {0};
    for (int i = 0; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        if (level_of[i] < 0 || level_of[i] == i)
            continue;
        int total = cost_of(instruction.opcode);
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            total += cost[instruction.arg[k]];
        /* `curves` gets each value once at most, and perhaps a rounding for each curve. */
        bool has_room = curves->output_count < MAX_CURVES && i + MAX_CURVES < LC_MAX_CODE;
        if (is_end[i] && total >= LEAST_COST && has_room)
            curve_at[i] =
                1 + add_curve(curves, copy_curve(expr, i, level_of[i], curves), is_level[i]);
        cost[i] = curve_at[i] ? LOOK_UP_COST : LC_MIN(total, LEAST_COST);
    }
    copy_params(expr, curves);
}

bool lc_extract_curves(const lc_expr *expr, const bool *is_level, lc_draft *curves, lc_draft *rest)
{
    int16_t level_of[LC_MAX_CODE] = {0};
    bool is_end[LC_MAX_CODE] = {false};
    uint8_t curve_at[LC_MAX_CODE] = {0};
    find_curves(expr, is_level, level_of, is_end);
    choose_curves(expr, is_level, level_of, is_end, lc_draft_begin(curves), curve_at);
    if (curves->expr.output_count == 0)
        return false;

    rest->expr = *expr;
    rest->expr.params =
        memcpy(rest->params, expr->params, expr->param_count * sizeof *expr->params);
    rest->expr.code = rest->code;
    for (int i = 0; i < expr->count; i++)
        rest->code[i] =
            curve_at[i]
                ? (lc_instruction){LC_CURVE, expr->code[i].is_int, {level_of[i], curve_at[i] - 1}}
                : expr->code[i];
    return true;
}
