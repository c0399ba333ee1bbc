#include "engine/together.h"

#include "lower/alike.h"

/* The most memory for the plans that run together. The CPU's is meant to stay in its caches. */
#define MOST_CARD_BYTES ((size_t)256 << 20)
#define MOST_HOST_BYTES ((size_t)48 << 20)

static bool has_recipe(const lc_task *task)
{
    return task->skeleton->table_recipe && lc_needs_table(task);
}

/* Images of many sizes seldom need a table twice, and would only churn the device's cache. So a
 * table with a recipe belongs to its plan. False if out of memory. */
static bool add_table(lc_plan *plan, lc_task *task)
{
    lc_device *device = plan->tasks.device;
    if (!has_recipe(task))
        return !lc_needs_table(task) || lc_find_table(device, task);
    if (!(task->table = lc_arena_take(&plan->tasks.arena, sizeof *task->table)))
        return false;
    size_t words = task->skeleton->measure_table(task, &device->limits);
    lc_table_make_private(task->table, LC_ROUND_UP(4 * words, LC_TABLE_UNIT));
    return true;
}

static bool add_tables(lc_plan *plan)
{
    for (int i = 0; i < plan->passes.count; i++) {
        const lc_pass *pass = plan->passes.items[i];
        for (int s = 0; s < pass->step_count; s++)
            if (!add_table(plan, pass->steps[s].task))
                return false;
    }
    return true;
}

lc_status lc_plans_make(const lc_engine *engine, lc_node *const *nodes, int count, lc_plan *plans,
                        lc_error *err)
{
    for (int i = 0; i < count; i++) {
        plans[i].is_one_of_many = true;
        LC_TRY(lc_plan_lower(engine, nodes[i], &plans[i], err));
    }
    if (!nodes[0]->device->is_host)
        lc_make_alike(plans, count);
    for (int i = 0; i < count; i++) /* threads would take longer to wake than they save */
        if (!lc_plan_passes(&plans[i], engine->fuse) || !add_tables(&plans[i]))
            return lc_fail_memory(err);
    return LC_OK;
}

/* No less than a plan takes at any one time. */
static size_t memory_of(const lc_plan *plan)
{
    size_t bytes = 0;
    for (const lc_task *task = plan->tasks.newest; task; task = task->older) {
        if (task->kind == LC_TASK_STORED ? task->node->borrowed != NULL : task->is_wanted)
            bytes += lc_padded_size(lc_area_shape(task));
        if (task->kind == LC_TASK_SKELETON && task->table)
            bytes += task->table->size;
    }
    return bytes;
}

int lc_plans_that_fit(const lc_plan *plans, int count)
{
    enum { RECORD_BYTES = 1024 }; /* about what a card needs for a pass's arguments */
    const lc_device *device = plans->tasks.device;
    const lc_counters *counters = device->counters;
    size_t room = counters->memory_limit - LC_MIN(counters->bytes_live, counters->memory_limit);
    room = LC_MIN(room, device->memory - LC_MIN(device->pool.used_bytes, device->memory));
    room = LC_MIN(room / 2, device->is_host ? MOST_HOST_BYTES : MOST_CARD_BYTES);
    int fitting = 0;
    for (size_t bytes = 0; fitting < count; fitting++)
        if ((bytes += memory_of(&plans[fitting]) + RECORD_BYTES) > room)
            break;
    return LC_MAX(fitting, 1);
}

/* One pass from each plan that has so many. */
typedef struct {
    lc_device *device;
    const lc_pass **passes;
    int pass_count;
    lc_table_order *orders; /* for their tables, which lie one after another in `tables` */
    int order_count;
    lc_block *tables;
} wave;

static bool is_same_table(const lc_table_order *a, const lc_table_order *b)
{
    return a->size == b->size && a->recipe.fill_item == b->recipe.fill_item &&
           memcmp(a->recipe.numbers, b->recipe.numbers, sizeof a->recipe.numbers) == 0;
}

/* Orders a task's table at `*next`, unless it is the same as the one before. */
static void order_table(wave *w, const lc_task *task, uintptr_t *next)
{
    lc_table_order *order = &w->orders[w->order_count];
    task->skeleton->table_recipe(task, &order->recipe);
    order->size = task->table->size;
    if (w->order_count > 0 && is_same_table(order - 1, order)) {
        order--;
    } else {
        order->address = *next;
        *next += order->size;
        w->order_count++;
    }
    task->table->block->address = order->address;
}

static lc_status make_tables(wave *w, lc_error *err)
{
    size_t size = 0;
    for (int i = 0; i < w->pass_count; i++)
        for (int s = 0; s < w->passes[i]->step_count; s++)
            if (has_recipe(w->passes[i]->steps[s].task))
                size += w->passes[i]->steps[s].task->table->size;
    if (size == 0)
        return LC_OK;
    LC_TRY(lc_pool_take(w->device, size, &w->tables, err));
    uintptr_t next = w->tables->address;
    for (int i = 0; i < w->pass_count; i++)
        for (int s = 0; s < w->passes[i]->step_count; s++)
            if (has_recipe(w->passes[i]->steps[s].task))
                order_table(w, w->passes[i]->steps[s].task, &next);
    return w->device->backend->make_tables(w->device, w->orders, w->order_count, err);
}

/* Whether a pass is better off among others. A kernel that stores its own results, or sweeps a
 * stored image, may depend on its exact grid or keep totals in its module, as curves do. */
static bool suits_company(const lc_device *device, const lc_pass *pass)
{
    const lc_skeleton *skeleton = lc_pass_skeleton(pass);
    const lc_stage *work = lc_pass_work(pass);
    bool can_share = !skeleton->stores_itself && !skeleton->reads_stored_input;
    for (int s = 0; s <= pass->step_count; s++)
        can_share &= lc_pass_stage(pass, s)->curves.output_count == 0;
    return lc_is_small(work->width, work->height) && (device->is_host || can_share);
}

/* Overwrites w->passes. */
static lc_status run_wave(wave *w, lc_error *err)
{
    const lc_backend *backend = w->device->backend;
    for (int i = 0; i < w->pass_count; i++)
        LC_TRY(lc_pass_begin(w->passes[i], err));
    LC_TRY(make_tables(w, err));
    int together = 0;
    for (int i = 0; i < w->pass_count; i++) {
        if (suits_company(w->device, w->passes[i]))
            w->passes[together++] = w->passes[i];
        else
            LC_TRY(backend->run(w->device, w->passes[i], &(lc_launch){0}, err));
    }
    return together ? backend->run_together(w->device, w->passes, together, err) : LC_OK;
}

static lc_status run_waves(lc_engine *engine, const lc_plan *plans, int count, wave *w,
                           lc_error *err)
{
    for (int index = 0;; index++) {
        w->pass_count = w->order_count = 0;
        for (int i = 0; i < count; i++)
            if (index < plans[i].passes.count)
                w->passes[w->pass_count++] = plans[i].passes.items[index];
        if (w->pass_count == 0)
            return LC_OK;
        lc_status status = run_wave(w, err);
        lc_pool_give(w->tables);
        w->tables = NULL;
        LC_TRY(status);
        for (int i = 0; i < count; i++)
            if (index < plans[i].passes.count)
                lc_pass_end(engine, &plans[i], plans[i].passes.items[index]);
    }
}

lc_status lc_plans_run(lc_engine *engine, const lc_plan *plans, int count, lc_error *err)
{
    wave w = {plans->tasks.device, .passes = malloc(count * sizeof(void *)),
              .orders = malloc((size_t)count * LC_MAX_STEPS * sizeof *w.orders)};
    lc_status status =
        w.passes && w.orders ? run_waves(engine, plans, count, &w, err) : lc_fail_memory(err);
    free(w.passes);
    free(w.orders);
    return status;
}
