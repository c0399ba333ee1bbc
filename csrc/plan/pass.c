#include "plan/pass.h"

#include "plan/map.h"

const lc_skeleton_traits lc_traits[LC_SKELETON_COUNT] = {
    [LC_SKELETON_PAD] = {.shifts = true},
    [LC_SKELETON_ROWS] = {.shifts = true},
    [LC_SKELETON_MEDIAN] = {.shifts = true},
    [LC_SKELETON_GATHER] = {.shifts = true},
    [LC_SKELETON_STATS] = {.sealed = true, .adds = true},
    [LC_SKELETON_HISTOGRAM] = {.sealed = true, .adds = true},
    [LC_SKELETON_DWT] = {.sealed = true},
    [LC_SKELETON_IDWT] = {.shifts = true},
};

static void stage_reads(const lc_stage *stage, void (*visit)(void *, lc_node *, size_t),
                        void *context)
{
    for (int i = 0; i < stage->load_count; i++) {
        lc_node *node = stage->loads[i].node;
        if (!node)
            continue;
        size_t pixels = (size_t)stage->width * stage->height;
        visit(context, node,
              LC_MIN(pixels * lc_pixel_size(node->shape), lc_packed_size(node->shape)));
    }
}

void lc_pass_reads(const lc_pass *pass, void (*visit)(void *, lc_node *, size_t), void *context)
{
    stage_reads(&pass->before, visit, context);
    stage_reads(&pass->after, visit, context);
    for (int i = 1; pass->core && i < pass->core->input_count; i++)
        visit(context, pass->core->inputs[i], lc_packed_size(pass->core->inputs[i]->shape));
}

static void add_bytes(void *total, lc_node *node, size_t bytes)
{
    (void)node;
    *(size_t *)total += bytes;
}

size_t lc_pass_bytes(const lc_pass *pass)
{
    lc_target target = lc_pass_target(pass);
    size_t total = (size_t)(target.end - target.begin) * target.height;
    if (lc_pass_side(pass)) /* the two stores share one result for each input pixel */
        total =
            (size_t)pass->before.width * pass->before.height * lc_pixel_size(pass->target->shape);
    lc_pass_reads(pass, add_bytes, &total);
    return total;
}

static int oldest_first(const void *a, const void *b)
{
    uint64_t first = (*(lc_node *const *)a)->serial, second = (*(lc_node *const *)b)->serial;
    return (first > second) - (first < second);
}

int lc_pass_ops(lc_pass *pass, const char **names)
{
    lc_node **steps = (lc_node **)pass->steps.items;
    qsort(steps, pass->steps.count, sizeof(void *), oldest_first);
    int count = 0;
    for (int i = 0; i < pass->steps.count; i++)
        if (i == 0 || steps[i]->call != steps[i - 1]->call)
            names[count++] = steps[i]->op;
    return count;
}

static uintptr_t address_of(const lc_node *node)
{
    return node->block ? node->block->address : 0;
}

lc_source lc_load_source(const lc_load *load)
{
    const lc_node *node = load->node;
    if (!node)
        return (lc_source){.map = load->map};
    if (node->loan && node->loan->copy)
        return (lc_source){node->loan->copy->address, lc_pitch(node->shape), load->map,
                           node->shape.width};
    return (lc_source){address_of(node), lc_node_pitch(node), load->map, node->shape.width};
}

lc_source lc_table_source(const lc_pass *pass, int table)
{
    int tables = pass->core->table_count;
    lc_node *node = table < tables    ? pass->core->inputs[1 + table]
                    : table == tables ? pass->core->side
                                      : NULL;
    return lc_load_source(&(lc_load){node, LC_IDENTITY, true});
}

lc_target lc_pass_target(const lc_pass *pass)
{
    const lc_stage *after = &pass->after;
    lc_shape shape = pass->target->shape;
    lc_placement at = pass->placement;
    int pixel = after->expr.output_count * lc_type_size(shape.type);
    return (lc_target){.address = address_of(pass->target) + at.y0 * lc_pitch(shape),
                       .pitch = at.dy * lc_pitch(shape),
                       .width = after->width,
                       .height = after->height,
                       .x0 = at.x0,
                       .begin = at.x0 * pixel,
                       .end = LC_MIN((at.x0 + after->width) * pixel, (int)lc_row_size(shape))};
}

void lc_pass_free(lc_pass *pass)
{
    free(pass->before.storage);
    free(pass->after.storage);
    free(pass->steps.items);
    free(pass);
}
