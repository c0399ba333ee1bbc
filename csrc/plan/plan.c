/* Plans backwards from the root. Whatever a pass has to load becomes wanted, and gets its own. */
#include "plan/plan.h"

#include "plan/region.h"

typedef struct {
    lc_plan *plan;
    bool fuse;
    lc_region region;
} planner;

static void want(void *context, lc_node *node, size_t bytes)
{
    lc_plan *plan = context;
    if (node->kind == LC_STORED) {
        bytes = LC_MIN(bytes, lc_packed_size(node->shape) - node->bytes_read);
        node->bytes_read += bytes;
        plan->bytes += bytes;
    } else if (!node->wanted) {
        node->wanted = true;
        node->last_pass = plan->passes.count - 1; /* counted from the end, for now */
    }
}

static bool add_pass(planner *p, lc_node *target, lc_node *first, lc_node *second, lc_placement at)
{
    lc_pass *pass = calloc(1, sizeof *pass);
    if (!pass || !lc_list_add(&p->plan->passes, pass)) {
        free(pass);
        return false;
    }
    pass->target = target;
    pass->placement = at;
    if (first != target && !lc_list_add(&pass->steps, target))
        return false;

    lc_region_grow(&p->region, &(lc_region_request){.roots = {first, second},
                                                    .target = target,
                                                    .fuse = p->fuse,
                                                    .with_core = !at.clipped && !second,
                                                    .shifted = at.clipped});
    if (!lc_region_lower(&p->region, pass, &pass->after))
        return false;
    if (pass->core) {
        lc_region_grow(&p->region,
                       &(lc_region_request){.roots = {pass->core->inputs[0]},
                                            .fuse = p->fuse,
                                            .shifted = lc_traits[lc_pass_kind(pass)].shifts});
        if (!lc_region_lower(&p->region, pass, &pass->before))
            return false;
    }
    lc_pass_reads(pass, want, p->plan);
    return true;
}

static bool add_assembly(planner *p, lc_node *node)
{
    if (node->layout == LC_ALTERNATE_COLUMNS) /* as one image with twice the channels */
        return add_pass(p, node, node->inputs[0], node->inputs[1], (lc_placement){.dy = 1});
    int x = node->shape.width, y = node->shape.height;
    for (int i = node->input_count - 1; i >= 0; i--) {
        lc_node *part = node->inputs[i];
        lc_placement at = {.y0 = i, .dy = 2};
        if (node->layout == LC_ACROSS)
            at = (lc_placement){.x0 = x -= part->shape.width, .dy = 1, .clipped = true};
        else if (node->layout == LC_DOWN)
            at = (lc_placement){.y0 = y -= part->shape.height, .dy = 1};
        if (!add_pass(p, node, part, NULL, at))
            return false;
    }
    return true;
}

static int newest_first(const void *a, const void *b)
{
    uint64_t first = (*(lc_node *const *)a)->serial, second = (*(lc_node *const *)b)->serial;
    return (first < second) - (first > second);
}

static bool add_passes(planner *p, const lc_list *lazy)
{
    qsort(lazy->items, lazy->count, sizeof(void *), newest_first);
    p->plan->root->wanted = true;
    for (int i = 0; i < lazy->count; i++) {
        lc_node *node = lazy->items[i];
        if (node->wanted &&
            !(node->kind == LC_ASSEMBLY ? add_assembly(p, node)
                                        : add_pass(p, node, node, NULL, (lc_placement){.dy = 1})))
            return false;
    }
    return true;
}

static void put_in_running_order(lc_list *passes, const lc_list *lazy)
{
    for (int i = 0, k = passes->count - 1; i < k; i++, k--) {
        void *pass = passes->items[i];
        passes->items[i] = passes->items[k];
        passes->items[k] = pass;
    }
    for (int i = 0; i < lazy->count; i++) {
        lc_node *node = lazy->items[i];
        node->last_pass = passes->count - 1 - node->last_pass;
    }
}

lc_status lc_plan_make(lc_node *root, bool fuse, lc_plan *plan, lc_error *err)
{
    *plan = (lc_plan){.root = root, .bytes = lc_packed_size(root->shape)};
    if (root->kind == LC_STORED)
        return LC_OK;
    planner *p = malloc(sizeof *p); /* too large for the stack of a host's small thread */
    lc_list lazy = {0};
    bool made = p && lc_graph_walk(root, &lazy);
    if (made) {
        p->plan = plan;
        p->fuse = fuse;
        made = add_passes(p, &lazy);
        put_in_running_order(&plan->passes, &lazy);
    }
    free(lazy.items);
    free(p);
    return made ? LC_OK : lc_fail_memory(err);
}

void lc_plan_free(lc_plan *plan)
{
    for (int i = 0; i < plan->passes.count; i++)
        lc_pass_free(plan->passes.items[i]);
    free(plan->passes.items);
    *plan = (lc_plan){0};
}
