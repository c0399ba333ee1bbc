/* Turning lazy nodes into stored ones: which nodes a plan is made for, and what becomes of its
 * results. */
#include "engine/borrowed.h"
#include "engine/compute.h"
#include "engine/reuse.h"
#include "lower/alias.h"

/* Lists the node's owner, unless that has its pixels. False if out of memory. */
static bool add_result(lc_list *results, lc_node *node)
{
    return lc_pixel_owner(node)->block || lc_list_add(results, lc_pixel_owner(node));
}

typedef struct {
    lc_engine *engine;
    const lc_launch *launch;
    lc_block *into; /* the memory for the newest result, which then gets no block; or NULL */
    lc_list results;
    lc_graph graph;
} job;

static bool is_forced(const lc_launch *launch)
{
    return launch && (launch->grid[0] || launch->block[0] || launch->shared);
}

/* Runs one plan, and gives each of the results its block. They are still lazy. */
static lc_status make_pixels(const job *j, lc_error *err)
{
    lc_plan plan;
    lc_status status = lc_plan_graph(j->engine, &j->graph, &j->results, &plan, err);
    if (status == LC_OK) {
        plan.tasks.newest->block = j->into;
        status = lc_plan_run(j->engine, &plan, j->launch ? j->launch : &(lc_launch){0}, err);
        if (j->into)
            plan.tasks.newest->block = NULL;
    }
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
    lc_node *owner = lc_pixel_owner(node);
    if (owner->block && owner->kind != LC_STORED)
        lc_node_store(owner, owner->block);
    if (owner->block && owner != node)
        lc_node_share(node, owner);
}

/* Makes the results' pixels, and those of the nodes under them that are worth keeping. Those are
 * done without if memory is short, and under a forced launch, which their passes might refuse. */
static lc_status make_with_extras(job *j, lc_error *err)
{
    int asked = j->results.count;
    if (!j->engine->is_short_of_memory && !is_forced(j->launch))
        lc_note_reuse(&j->graph, &j->results);
    lc_status status = make_pixels(j, err);
    if (status == LC_ERR_MEMORY && j->results.count > asked) {
        j->results.count = asked;
        status = make_pixels(j, err);
    }
    return status;
}

/* Makes the pixels of those nodes that are on the first one's device. */
static lc_status make_on_one_device(job j, lc_node *const *nodes, int count, lc_error *err)
{
    bool has_memory = true;
    for (int i = 0; has_memory && i < count; i++)
        has_memory = nodes[i]->device != nodes[0]->device || add_result(&j.results, nodes[i]);
    j.graph.stops_at_kept = !is_forced(j.launch);
    lc_status status = has_memory && lc_graph_list(&j.results, &j.graph) ? make_with_extras(&j, err)
                                                                         : lc_fail_memory(err);
    free(j.graph.nodes.items);
    free(j.results.items);
    return status;
}

lc_status lc_compute_into(lc_engine *engine, lc_node *node, lc_block *into, lc_error *err)
{
    return make_on_one_device((job){engine, .into = into}, &node, 1, err);
}

lc_status lc_compute_all(lc_engine *engine, lc_node *const *nodes, int count,
                         const lc_launch *launch, lc_error *err)
{
    for (int i = 0; i < count; i++) {
        const lc_node *owner = lc_pixel_owner(nodes[i]);
        if (owner->borrowed)
            LC_TRY(lc_wait_for_stream(owner->device, owner->borrowed->stream, err));
        else if (!owner->block)
            LC_TRY(make_on_one_device((job){engine, launch}, nodes + i, count - i, err));
        store(nodes[i]);
    }
    return LC_OK;
}

lc_status lc_compute(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_error *err)
{
    return lc_compute_all(engine, &node, 1, launch, err);
}
