/* Writes a region's tasks, each after its inputs, as one program. */
#include <string.h>

#include "expr/curves.h"
#include "plan/region.h"

static int add_load(lc_stage *stage, lc_load load)
{
    for (int i = 0; i < stage->load_count; i++)
        if (lc_same_load(&stage->loads[i], &load))
            return i;
    stage->loads[stage->load_count] = load;
    return stage->load_count++;
}

/* Writes one instruction for each channel of a load or of a skeleton's result. They must be
 * consecutive, because the CPU loads all the channels when it meets the first. */
static void write_leaf(lc_expr *expr, lc_use *use, lc_opcode opcode, int index)
{
    lc_shape shape = use->load.image->shape;
    for (int c = 0; c < shape.channels; c++)
        use->values[c] = lc_append(
            expr, (lc_instruction){opcode, lc_types[shape.type].computes_as_int, {index, c}});
}

static void write_point(const lc_region *region, lc_use *use, lc_stage *stage, lc_expr *expr)
{
    const lc_expr *own = &use->load.image->expr;
    const int *links = region->links + use->links;
    lc_value renamed[LC_MAX_CODE];
    for (int i = 0; i < own->count; i++) {
        lc_instruction instruction = own->code[i];
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            /* NOLINTNEXTLINE(*.Assign): arguments come earlier */
            instruction.arg[k] = renamed[instruction.arg[k]];
        if (instruction.opcode == LC_LOOKUP)
            instruction.arg[1] = add_load(stage, region->uses[links[instruction.arg[1]]].load);
        if (instruction.opcode == LC_X || instruction.opcode == LC_Y)
            instruction.arg[0] = add_load(stage, (lc_load){.map = use->load.map});

        if (instruction.opcode == LC_INPUT)
            renamed[i] = region->uses[links[instruction.arg[0]]].values[instruction.arg[1]];
        else if (instruction.opcode == LC_PARAM)
            renamed[i] = lc_param_bits(expr, own->params[instruction.arg[0]], instruction.is_int);
        else
            renamed[i] = lc_append(expr, instruction);
    }
    for (int c = 0; c < own->output_count; c++)
        use->values[c] = renamed[own->outputs[c]]; /* NOLINT(*.Assign): so do outputs */
}

/* Writes a use whose inputs are done. */
static void write_use(const lc_region *region, lc_use *use, lc_stage *stage, lc_expr *expr)
{
    if (use->role == LC_FROM_SKELETON)
        write_leaf(expr, use, LC_SKELETON_RESULT, 0);
    else if (use->role == LC_LOADED && !use->load.is_lookup)
        write_leaf(expr, use, LC_INPUT, add_load(stage, use->load));
    else if (use->role == LC_INLINED && use->load.image->kind == LC_TASK_VIEW)
        memcpy(use->values, region->uses[region->links[use->links]].values, sizeof use->values);
    else if (use->role == LC_INLINED)
        write_point(region, use, stage, expr);
}

/* Depth first, which keeps few values alive at once. */
static void write_from(lc_region *region, int root, bool *done, lc_stage *stage, lc_expr *expr)
{
    int path[LC_MAX_CODE], depth = 0;
    if (!done[root])
        path[depth++] = root;
    while (depth > 0) {
        lc_use *use = &region->uses[path[depth - 1]];
        int inputs = use->role == LC_INLINED ? use->load.image->input_count : 0, i = 0;
        while (i < inputs && done[region->links[use->links + i]])
            i++;
        if (i < inputs) {
            path[depth++] = region->links[use->links + i];
        } else {
            write_use(region, use, stage, expr);
            done[path[--depth]] = true;
        }
    }
}

/* Forgets the loads that pruning left without a reader. */
static void prune_loads(lc_stage *stage, lc_expr *expr)
{
    lc_load loads[LC_MAX_LOADS];
    memcpy(loads, stage->loads, sizeof loads);
    stage->load_count = 0;
    for (lc_instruction *instruction = expr->code; instruction < expr->code + expr->count;
         instruction++) {
        if (instruction->opcode == LC_INPUT || instruction->opcode == LC_X ||
            instruction->opcode == LC_Y)
            instruction->arg[0] = add_load(stage, loads[instruction->arg[0]]);
        else if (instruction->opcode == LC_LOOKUP)
            instruction->arg[1] = add_load(stage, loads[instruction->arg[1]]);
    }
}

/* Whether an instruction gives a u8 sample. */
static bool gives_level(const lc_region *region, const lc_stage *stage, lc_instruction instruction)
{
    switch (instruction.opcode) {
    case LC_INPUT: return stage->loads[instruction.arg[0]].image->shape.type == LC_U8;
    case LC_LOOKUP: return stage->loads[instruction.arg[1]].image->shape.type == LC_U8;
    case LC_SKELETON_RESULT: return region->skeleton->shape.type == LC_U8;
    default: return instruction.opcode == LC_SATURATE_U8 || instruction.opcode == LC_WRAP_U8;
    }
}

/* The store rounds and saturates as it packs, so a final instruction that does the same
 * can be skipped. */
static lc_value before_rounding(const lc_expr *expr, lc_value value, lc_type type)
{
    lc_instruction instruction = expr->code[value];
    bool stores_alike = (instruction.opcode == LC_SATURATE_U8 && type == LC_U8) ||
                        (instruction.opcode == LC_SATURATE_U16 && type == LC_U16);
    return stores_alike ? instruction.arg[0] : value;
}

/* The type in which one of the stage's outputs is stored. */
static lc_type type_of_output(const lc_region_request *request, int output)
{
    lc_task *const *root = request->roots;
    while (output >= (*root)->shape.channels)
        output -= (*root++)->shape.channels;
    return (*root)->shape.type;
}

/* Copies a program to the arena. False if out of memory. */
static bool keep(const lc_expr *expr, lc_arena *arena, lc_expr *out)
{
    void *code = lc_arena_take(arena, lc_expr_size(expr));
    if (code)
        *out = lc_expr_copy(expr, code);
    return code != NULL;
}

/* Likewise for a program that makes the stage's pixels, less the instructions it does not need. */
static bool keep_needed(lc_expr *expr, bool is_pruned, const lc_region_request *request,
                        lc_arena *arena, lc_expr *out)
{
    for (int c = 0; request->output && c < expr->output_count; c++) {
        lc_value value = before_rounding(expr, expr->outputs[c], type_of_output(request, c));
        is_pruned &= value == expr->outputs[c];
        expr->outputs[c] = value;
    }
    if (!is_pruned)
        lc_expr_prune(expr);
    return keep(expr, arena, out);
}

/* Gives the stage its three programs, from all that it must compute. False if out of memory. */
static bool add_programs(const lc_region *region, const lc_region_request *request, lc_arena *arena,
                         lc_expr *whole, lc_stage *stage)
{
    if (region->shares_kernel && lc_is_small(stage->width, stage->height)) {
        bool is_kept = keep_needed(whole, true, request, arena, &stage->expr);
        stage->without_curves = stage->expr;
        stage->curves = (lc_expr){.code = stage->expr.code, .params = stage->expr.params};
        return is_kept;
    }
    bool is_level[LC_MAX_CODE];
    for (int i = 0; i < whole->count; i++)
        is_level[i] = gives_level(region, stage, whole->code[i]);
    for (int c = 0; c < whole->output_count; c++)
        is_level[whole->outputs[c]] |= type_of_output(request, c) == LC_U8;
    lc_draft curves, rest;
    bool has_curves = lc_extract_curves(whole, is_level, &curves, &rest);
    if (!keep_needed(whole, true, request, arena, &stage->without_curves) ||
        !keep(&curves.expr, arena, &stage->curves))
        return false;
    stage->expr = stage->without_curves;
    return !has_curves || keep_needed(&rest.expr, false, request, arena, &stage->expr);
}

bool lc_region_write(lc_region *region, const lc_region_request *request, lc_arena *arena,
                     lc_stage *stage)
{
    stage->type = request->is_joint ? LC_F32 : request->roots[0]->shape.type;
    stage->width = request->area.width;
    stage->height = request->area.height;
    stage->load_count = stage->task_count = 0;
    lc_draft draft;
    lc_expr *expr = lc_draft_begin(&draft);
    bool done[LC_MAX_CODE] = {false};
    for (int i = 0; i < region->root_count; i++) {
        stage->type = request->roots[i]->shape.type == stage->type ? stage->type : LC_F32;
        write_from(region, region->roots[i], done, stage, expr);
        for (int c = 0; c < request->roots[i]->shape.channels; c++)
            lc_add_output(expr, region->uses[region->roots[i]].values[c]);
    }
    lc_expr_prune(expr);
    prune_loads(stage, expr);
    if (!add_programs(region, request, arena, expr, stage) ||
        !(stage->tasks = lc_arena_take(arena, region->use_count * sizeof(void *))))
        return false;
    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        if (use->role != LC_LOADED)
            stage->tasks[stage->task_count++] = use->load.image;
    return true;
}
