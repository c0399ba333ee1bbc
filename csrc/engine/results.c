/* Turning lazy nodes into stored ones: which nodes a plan is made for, and what becomes of its
 * results. */
#include "engine/borrowed.h"
#include "engine/compute.h"
#include "engine/reuse.h"
#include "lower/alias.h"

/* The node that has this one's pixels, or will. */
static lc_node *owner_of(lc_node *node)
{
    return lc_is_lazy_alias(node) ? node->inputs[0] : node;
}

/* Lists the node's owner, unless that has its pixels. False if out of memory. */
static bool add_result(lc_list *results, lc_node *node)
{
    return owner_of(node)->block || lc_list_add(results, owner_of(node));
}

/* Runs one plan, and gives each of the results its block. They are still lazy. */
static lc_status make_pixels(lc_engine *engine, const lc_graph *graph, const lc_list *results,
                             const lc_launch *launch, lc_error *err)
{
    lc_plan plan;
    lc_status status = lc_plan_graph(engine, graph, results, &plan, err);
    if (status == LC_OK)
        status = lc_plan_run(engine, &plan, launch, err);
    for (lc_task *task = plan.tasks.newest; status == LC_OK && task; task = task->older) {
        if (task->is_result) {
            task->node->block = task->block;
            task->block = NULL;
        }
    }
    lc_plan_free(&plan);
    return status;
}

/* Makes a node a stored one, if its owner has been given a block. */
static void store(lc_node *node)
{
    lc_node *owner = owner_of(node);
    if (owner->block && owner->kind != LC_STORED)
        lc_node_store(owner, owner->block);
    if (owner->block && owner != node)
        lc_node_share(node, owner);
}

/* Makes the results' pixels, and those of the nodes under them that are worth having. Those are
 * done without if memory is short. */
static lc_status make_with_extras(lc_engine *engine, const lc_graph *graph, lc_list *results,
                                  const lc_launch *launch, lc_error *err)
{
    lc_list states = {0}, kept = {0};
    int asked = results->count;
    lc_note_reuse(graph, results, &states, &kept);
    for (int i = 0; i < kept.count; i++)
        add_result(results, kept.items[i]);
    for (int i = 0; i < states.count; i++)
        add_result(results, lc_retain(states.items[i]));
    lc_status status = make_pixels(engine, graph, results, launch, err);
    if (status == LC_ERR_MEMORY && results->count > asked) {
        results->count = asked;
        status = make_pixels(engine, graph, results, launch, err);
    }
    for (int i = 0; i < states.count; i++) {
        store(states.items[i]);
        lc_release(states.items[i]);
    }
    free(states.items);
    free(kept.items);
    return status;
}

/* Gives a block to the owners of those nodes that are on the first one's device. */
static lc_status make_on_one_device(lc_engine *engine, lc_node *const *nodes, int count,
                                    const lc_launch *launch, lc_error *err)
{
    lc_list results = {0};
    lc_graph graph = {.stops_at_kept = true};
    bool has_memory = true;
    for (int i = 0; has_memory && i < count; i++)
        has_memory = nodes[i]->device != nodes[0]->device || add_result(&results, nodes[i]);
    lc_status status = has_memory && lc_graph_list(&results, &graph)
                           ? make_with_extras(engine, &graph, &results, launch, err)
                           : lc_fail_memory(err);
    free(graph.nodes.items);
    free(results.items);
    return status;
}

lc_status lc_compute_all(lc_engine *engine, lc_node *const *nodes, int count,
                         const lc_launch *launch, lc_error *err)
{
    const lc_launch any = {0};
    for (int i = 0; i < count; i++) {
        const lc_node *owner = owner_of(nodes[i]);
        if (owner->borrowed)
            LC_TRY(lc_wait_for_stream(owner->device, owner->borrowed->stream, err));
        else if (!owner->block)
            LC_TRY(make_on_one_device(engine, nodes + i, count - i, launch ? launch : &any, err));
        store(nodes[i]);
    }
    return LC_OK;
}

lc_status lc_compute(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_error *err)
{
    return lc_compute_all(engine, &node, 1, launch, err);
}
