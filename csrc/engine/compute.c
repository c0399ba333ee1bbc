#include "engine/compute.h"

#include <stdio.h>

#include "engine/loan.h"

static void trace(lc_pass *pass)
{
    const char **names = malloc(pass->steps.count * sizeof *names);
    int count = names ? lc_pass_ops(pass, names) : 0;
    lc_shape shape = pass->target->shape;
    flockfile(stderr);
    fprintf(stderr, "lucida: %s %dx%dx%d %s, %zu bytes:", pass->target->device->id, shape.width,
            shape.height, shape.channels, lc_type_names[shape.type], lc_pass_bytes(pass));
    for (int i = 0; i < count; i++)
        fprintf(stderr, " %s", names[i]);
    fputc('\n', stderr);
    funlockfile(stderr);
    free(names);
}

static void discard(lc_node *node)
{
    lc_pool_give(node->block);
    node->block = NULL;
}

static void discard_if_finished(void *pass_index, lc_node *node, size_t bytes)
{
    (void)bytes;
    if (node->kind != LC_STORED && node->last_pass == *(int *)pass_index)
        discard(node);
}

void lc_plan_discard(const lc_plan *plan)
{
    for (int i = 0; i < plan->passes.count; i++)
        discard(((lc_pass *)plan->passes.items[i])->target);
}

static lc_status run_passes(lc_engine *engine, const lc_plan *plan, const lc_launch *launch,
                            lc_error *err)
{
    lc_device *device = plan->root->device;
    for (int i = 0; i < plan->passes.count; i++) {
        lc_pass *pass = plan->passes.items[i];
        lc_status status = pass->target->block ? LC_OK : lc_node_allocate(pass->target, err);
        lc_node *side = lc_pass_side(pass);
        if (status == LC_OK && side && !side->block)
            status = lc_node_allocate(side, err);
        if (status == LC_OK)
            status = lc_loans_fetch(pass, err);
        if (status == LC_OK)
            status = device->backend->run(device, pass, launch, err);
        if (status != LC_OK) {
            lc_plan_discard(plan);
            return status;
        }
        engine->counters.passes++;
        if (engine->trace)
            trace(pass);
        lc_pass_reads(pass, discard_if_finished, &i);
    }
    return LC_OK;
}

lc_status lc_plan_run(lc_engine *engine, const lc_plan *plan, const lc_launch *launch,
                      lc_error *err)
{
    lc_status status = run_passes(engine, plan, launch, err);
    for (int i = 0; i < plan->passes.count; i++)
        lc_loans_drop(plan->passes.items[i]);
    return status;
}

lc_status lc_compute(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_error *err)
{
    if (node->kind == LC_STORED)
        return node->loan ? lc_follow(node->device, node->loan->stream, err) : LC_OK;
    lc_plan plan;
    lc_status status = lc_plan_make(node, engine->fuse, &plan, err);
    if (status == LC_OK)
        status = lc_plan_run(engine, &plan, launch ? launch : &(lc_launch){0}, err);
    lc_plan_free(&plan);
    if (status == LC_OK)
        lc_node_settle(node);
    return status;
}

/* Computing a node frees memory only if it is smaller than what it holds. A few inputs are never
 * too heavy, however large: a script that blends three big images expects one pass. */
static bool is_heavy(const lc_engine *engine, const lc_node *node, double margin)
{
    const double max_steps = 1024, max_buffers = 12, max_bytes = 128 << 20;
    double bytes = LC_MIN(max_bytes, (double)engine->counters.memory_limit / 8);
    bytes = LC_MAX(bytes, (double)lc_padded_size(node->shape));
    const lc_weight *weight = &node->weight;
    return weight->steps > margin * max_steps ||
           (weight->buffers > max_buffers && weight->bytes > margin * bytes);
}

/* The running weight counts shared inputs many times over, so it only says when to take the true
 * one. The margin between the two tests keeps those walks rare. */
lc_status lc_lighten(lc_engine *engine, lc_node *node, lc_error *err)
{
    if (node->kind == LC_STORED || !is_heavy(engine, node, 2))
        return LC_OK;
    lc_list lazy = {0};
    bool walked = lc_graph_walk(node, &lazy);
    free(lazy.items);
    if (!walked)
        return lc_fail_memory(err);
    return is_heavy(engine, node, 1) ? lc_compute(engine, node, NULL, err) : LC_OK;
}
