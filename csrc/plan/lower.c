/* Writes a region's nodes, each after its inputs, as one program. */
#include <string.h>

#include "plan/region.h"

static int add_load(lc_stage *stage, lc_load load)
{
    for (int i = 0; i < stage->load_count; i++)
        if (lc_same_load(&stage->loads[i], &load))
            return i;
    stage->loads[stage->load_count] = load;
    return stage->load_count++;
}

/* A load's channels are consecutive instructions: the CPU reads them all at the first. */
static void lower_leaf(lc_expr *expr, lc_use *use, lc_opcode opcode, int index)
{
    lc_shape shape = use->load.node->shape;
    for (int c = 0; c < shape.channels; c++)
        use->values[c] =
            lc_append(expr, (lc_instruction){opcode, shape.type == LC_I32, {index, c}});
}

static void lower_point(const lc_region *region, lc_use *use, lc_stage *stage, lc_expr *expr)
{
    const lc_expr *own = &use->load.node->expr;
    const int *links = region->links + use->links;
    lc_value renamed[LC_MAX_CODE];
    for (int i = 0; i < own->count; i++) {
        lc_instruction step = own->code[i];
        for (int k = 0; k < lc_opcodes[step.opcode].arity; k++)
            step.arg[k] = renamed[step.arg[k]]; /* NOLINT(*.Assign): arguments come earlier */
        if (step.opcode == LC_LOOKUP)
            step.arg[1] = add_load(stage, region->uses[links[step.arg[1]]].load);
        if (step.opcode == LC_X || step.opcode == LC_Y)
            step.arg[0] = add_load(stage, (lc_load){.map = use->load.map});

        if (step.opcode == LC_INPUT)
            renamed[i] = region->uses[links[step.arg[0]]].values[step.arg[1]];
        else if (step.opcode == LC_PARAM)
            renamed[i] = lc_param_bits(expr, own->params[step.arg[0]], step.is_int);
        else
            renamed[i] = lc_append(expr, step);
    }
    for (int c = 0; c < own->output_count; c++)
        use->values[c] = renamed[own->outputs[c]]; /* NOLINT(*.Assign): so do outputs */
}

/* Lowers a use whose inputs are done. */
static void lower_use(const lc_region *region, lc_use *use, lc_stage *stage, lc_expr *expr)
{
    if (use->role == LC_IS_CORE)
        lower_leaf(expr, use, LC_CORE, 0);
    else if (use->role == LC_LOADED && !use->load.is_table)
        lower_leaf(expr, use, LC_INPUT, add_load(stage, use->load));
    else if (use->role == LC_INLINED && use->load.node->kind == LC_VIEW)
        memcpy(use->values, region->uses[region->links[use->links]].values, sizeof use->values);
    else if (use->role == LC_INLINED)
        lower_point(region, use, stage, expr);
}

/* Depth first, which keeps few values alive at once. */
static void lower_from(lc_region *region, int root, bool *done, lc_stage *stage, lc_expr *expr)
{
    int path[LC_MAX_CODE], depth = 0;
    if (!done[root])
        path[depth++] = root;
    while (depth > 0) {
        lc_use *use = &region->uses[path[depth - 1]];
        int inputs = use->role == LC_INLINED ? use->load.node->input_count : 0, i = 0;
        while (i < inputs && done[region->links[use->links + i]])
            i++;
        if (i < inputs) {
            path[depth++] = region->links[use->links + i];
        } else {
            lower_use(region, use, stage, expr);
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
    for (lc_instruction *step = expr->code; step < expr->code + expr->count; step++) {
        if (step->opcode == LC_INPUT || step->opcode == LC_X || step->opcode == LC_Y)
            step->arg[0] = add_load(stage, loads[step->arg[0]]);
        else if (step->opcode == LC_LOOKUP)
            step->arg[1] = add_load(stage, loads[step->arg[1]]);
    }
}

static lc_value without_last_fit(const lc_expr *expr, lc_value value, lc_type type)
{
    lc_instruction step = expr->code[value];
    bool stores_alike = (step.opcode == LC_FIT_U8 && type == LC_U8) ||
                        (step.opcode == LC_FIT_U16 && type == LC_U16);
    return stores_alike ? step.arg[0] : value;
}

bool lc_region_lower(lc_region *region, lc_pass *pass, lc_stage *stage)
{
    lc_shape shape = region->uses[region->roots[0]].load.node->shape;
    *stage = (lc_stage){.type = shape.type, .width = shape.width, .height = shape.height};
    lc_draft draft;
    lc_expr *expr = lc_draft_begin(&draft);
    bool done[LC_MAX_CODE] = {false};
    for (int i = 0; i < region->root_count; i++) {
        lower_from(region, region->roots[i], done, stage, expr);
        for (int c = 0; c < shape.channels; c++) {
            lc_value value = region->uses[region->roots[i]].values[c];
            lc_output(expr,
                      stage == &pass->after ? without_last_fit(expr, value, shape.type) : value);
        }
    }
    lc_expr_prune(expr);
    prune_loads(stage, expr);

    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++) {
        if (use->role == LC_IS_CORE)
            pass->core = use->load.node;
        if (use->role != LC_LOADED && !lc_list_add(&pass->steps, use->load.node))
            return false;
    }
    if (!(stage->storage = malloc(lc_expr_size(expr))))
        return false;
    stage->expr = lc_expr_copy(expr, stage->storage);
    return true;
}
