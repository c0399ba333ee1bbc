#include "lower/shifts/fit.h"

#include "skeletons/list.h"

/* More would shrink the tiles that fit on a card so far that a trip through memory costs less. */
enum { MOST_COMPUTED_PLANES = 16 };
/* The most items that one placed task brings with it. */
enum { MOST_ADDED = 1 + LC_ITEM_INPUTS * (LC_MOST_REPEATED + 1) };

int lc_member_cost(const lc_task *task)
{
    if (task->kind != LC_TASK_POINT)
        return 2 * task->shape.channels;
    int cost = 1;
    for (int i = 0; i < task->expr.count; i++) {
        lc_instruction instruction = task->expr.code[i];
        if (instruction.opcode != LC_INPUT)
            cost += lc_is_uniform(instruction) ? 1 : lc_is_slow(instruction.opcode) ? 6 : 2;
    }
    return cost - (cost > 1);
}

void lc_fitting_clear(lc_fitting *f)
{
    f->g->fittings++;
    *f = (lc_fitting){f->g, f->items, f->tasks, .capacity = f->capacity};
}

static int find_or_add(lc_task **list, int *count, lc_task *task)
{
    int i = 0;
    while (i < *count && list[i] != task)
        i++;
    list[i] = task;
    *count += i == *count;
    return i;
}

static int add_item(lc_fitting *f, const lc_task *task, lc_item *item)
{
    lc_member *member = lc_member_of(f->g, task);
    member->fitting = f->g->fittings;
    item->type = task->shape.type;
    item->channels = task->shape.channels;
    f->level = LC_MAX(f->level, item->level);
    f->items[f->item_count] = *item;
    f->tasks[f->item_count] = task;
    return member->item = f->item_count++;
}

/* An item's `inputs` are otherwise unused in a source, so the first holds the source's number. */
static int add_source(lc_fitting *f, lc_task *task)
{
    const lc_member *member = lc_member_of(f->g, task);
    lc_task *image = member->stored_in ? member->stored_in : task;
    int count = f->source_count, source = find_or_add(f->sources, &f->source_count, image);
    lc_item item = {LC_ITEM_SOURCE, .inputs = {source}, .first_output = member->first_channel};
    for (int i = 0; i < source; i++)
        item.first_output += f->sources[i]->shape.channels;
    f->source_channels += source == count ? image->shape.channels : 0;
    f->of_source[source].planes += task->shape.channels;
    return add_item(f, task, &item);
}

static void extend(lc_offset *reach, lc_offset offset)
{
    *reach = (lc_offset){LC_MAX(reach->dx, abs(offset.dx)), LC_MAX(reach->dy, abs(offset.dy))};
}

/* Counts the planes that a shift needs, and how far it reaches. */
static void note_shift(lc_fitting *f, int index)
{
    lc_item *shift = &f->items[index], *input = &f->items[shift->inputs[0]];
    bool is_first = !input->first_shift, wraps = shift->border.mode == LC_WRAP;
    int *same = &input->first_shift;
    while (*same && memcmp(&f->items[*same].border, &shift->border, sizeof shift->border) != 0)
        same = &f->items[*same].next_shift;
    int planes = *same ? 0 : input->channels;
    shift->border_of = *same = *same ? *same : index;
    f->shift_count++;
    extend(&f->steps[LC_MIN(shift->level, LC_WINDOW_LEVELS + 1)], shift->offset);
    if (input->kind == LC_ITEM_SOURCE) {
        f->of_source[input->inputs[0]].planes += is_first ? 0 : planes;
        extend(&f->of_source[input->inputs[0]].reach, shift->offset);
        f->wraps_source |= wraps;
    } else {
        f->computed_planes += planes;
        f->wraps_computed |= wraps;
    }
}

/* Adds a member after its inputs, and returns its item. Chains of repeated tasks are short. */
static int add_member(lc_fitting *f, const lc_task *task) /* NOLINT(misc-no-recursion) */
{
    bool is_shift = lc_member_of(f->g, task)->is_shift;
    lc_item item = {is_shift ? LC_ITEM_SHIFT : LC_ITEM_POINT, .level = 1,
                    .image_count = lc_image_count(task)};
    for (int k = 0; k < item.image_count; k++) {
        const lc_member *input = lc_member_of(f->g, task->inputs[k]);
        item.inputs[k] = input->fitting == f->g->fittings   ? input->item
                         : input->membership == LC_REPEATED ? add_member(f, task->inputs[k])
                                                            : add_source(f, task->inputs[k]);
        item.level = LC_MAX(item.level, f->items[item.inputs[k]].level + is_shift);
    }
    for (int k = item.image_count; k < task->input_count; k++)
        item.inputs[k] = find_or_add(f->lookups, &f->lookup_count, task->inputs[k]);
    f->cost += lc_member_cost(task);
    if (!is_shift) {
        item.expr = task->expr;
        return add_item(f, task, &item);
    }
    item.offset = lc_offset_of(task);
    item.border = task->border;
    note_shift(f, add_item(f, task, &item));
    return f->item_count - 1;
}

bool lc_fitting_add(lc_fitting *f, const lc_task *task)
{
    if (f->item_count + MOST_ADDED > f->capacity) {
        int capacity = 2 * f->item_count + MOST_ADDED + 64;
        lc_item *items = reallocarray(f->items, capacity, sizeof *items);
        f->items = items ? items : f->items;
        const lc_task **tasks = items ? reallocarray(f->tasks, capacity, sizeof(void *)) : NULL;
        if (!tasks)
            return false;
        f->tasks = tasks;
        f->capacity = capacity;
    }
    add_member(f, task);
    return true;
}

/* No computed plane reaches further than this. */
static lc_offset computed_reach(const lc_fitting *f)
{
    lc_offset sum = {0};
    for (int l = 2; l < LC_COUNT(f->steps); l++)
        sum = (lc_offset){sum.dx + f->steps[l].dx, sum.dy + f->steps[l].dy};
    return sum;
}

static int64_t plane_bytes(int64_t reach_x, int64_t reach_y)
{
    return 4 * (LC_WINDOW_TILE_WIDTH + 2 * reach_x) * (LC_WINDOW_TILE_HEIGHT + 2 * reach_y);
}

static bool fits_in_tiles(const lc_fitting *f)
{
    lc_offset inner = computed_reach(f);
    if (LC_MAX(inner.dx + f->steps[1].dx, inner.dy + f->steps[1].dy) > LC_WINDOW_REACH)
        return false;
    int64_t bytes = f->computed_planes * plane_bytes(inner.dx, inner.dy);
    for (int i = 0; i < f->source_count; i++)
        bytes += f->of_source[i].planes * plane_bytes(inner.dx + f->of_source[i].reach.dx,
                                                      inner.dy + f->of_source[i].reach.dy);
    return bytes <= LC_WINDOW_TILE_BYTES;
}

static bool can_be_direct(const lc_fitting *f)
{
    return f->level == 1 && f->shift_count < LC_WINDOW_OFFSETS;
}

/* A few taps that are far apart would leave most of a tile's halo unread. */
static bool is_direct(const lc_fitting *f)
{
    int reach = LC_MAX(f->steps[1].dx, f->steps[1].dy);
    return can_be_direct(f) &&
           (!fits_in_tiles(f) || (reach > LC_MOST_COMPUTED_REACH && reach > f->shift_count));
}

const char *lc_fitting_problem(const lc_fitting *f, int most_cost)
{
    lc_offset inner = computed_reach(f);
    int planes = f->computed_planes;
    for (int i = 0; i < f->source_count; i++)
        planes += f->of_source[i].planes;
    if (f->cost > most_cost || f->cost * LC_MIN(f->level, LC_WINDOW_LEVELS) > LC_WINDOW_SIZE)
        return "the window has too many instructions for one kernel";
    if (f->source_count > LC_WINDOW_SOURCES || f->source_channels > LC_MAX_OUTPUTS ||
        f->lookup_count > LC_WINDOW_LOOKUPS)
        return "the window reads too many images for one kernel";
    if (f->wraps_computed)
        return "a window reads it with a border that wraps";
    if (f->level > LC_WINDOW_LEVELS)
        return "too many windows follow one another for one kernel";
    if (LC_MAX(inner.dx, inner.dy) > LC_MOST_COMPUTED_REACH)
        return "the next window reaches too far to compute it again around each tile";
    if (f->computed_planes > MOST_COMPUTED_PLANES || planes > LC_WINDOW_PLANES)
        return "the window shifts too many images for one kernel";
    if (!can_be_direct(f) && !fits_in_tiles(f))
        return "the window reaches too far for one kernel's tiles";
    return NULL;
}

static bool set_inputs(const lc_fitting *f, lc_task *task)
{
    int count = f->source_count + f->lookup_count;
    lc_task **inputs = lc_arena_take(&f->g->tasks->arena, count * sizeof(void *));
    if (!inputs)
        return false;
    for (int i = 0; i < task->input_count; i++)
        task->inputs[i]->readers--;
    for (int i = 0; i < count; i++) {
        inputs[i] = i < f->source_count ? f->sources[i] : f->lookups[i - f->source_count];
        inputs[i]->readers++;
    }
    task->inputs = inputs;
    task->input_count = count;
    task->lookup_count = f->lookup_count;
    return true;
}

bool lc_fitting_finish(const lc_fitting *f, lc_task *const *results, int count, lc_task *task)
{
    lc_arena *arena = &f->g->tasks->arena;
    lc_window_draft *draft = lc_arena_take(arena, sizeof *draft);
    lc_item *items = lc_arena_take(arena, f->item_count * sizeof *items);
    const lc_node **parts = lc_arena_take(arena, (f->item_count + 1) * sizeof(void *));
    if (!draft || !items || !parts || !set_inputs(f, task))
        return false;
    lc_offset inner = computed_reach(f);
    draft->program.level_count = f->level + 1;
    draft->program.is_direct = is_direct(f);
    draft->items = memcpy(items, f->items, f->item_count * sizeof *items);
    draft->item_count = f->item_count;
    draft->size = f->cost;
    draft->reach = (lc_offset){inner.dx + f->steps[1].dx, inner.dy + f->steps[1].dy};
    for (int i = 0; i < count; i++)
        draft->results[draft->result_count++] = lc_member_of(f->g, results[i])->item;
    task->parts = parts;
    for (int i = 0; i < f->item_count; i++)
        if (items[i].kind != LC_ITEM_SOURCE)
            *parts++ = f->tasks[i]->node;

    task->kind = LC_TASK_SKELETON;
    task->skeleton = &lc_skeleton_window;
    /* This border only says which part of the inputs a crop needs: see plan/crop.c. */
    task->border =
        (lc_border){f->wraps_source ? LC_WRAP : LC_MIRROR, task->shape.width, task->shape.height};
    task->joins_inputs = true;
    task->write_params = lc_write_window;
    task->params = draft;
    task->params_size = task->table_source_size = task->bytes_written = 0;
    task->table_source = NULL;
    task->table = NULL;
    task->extra_output = NULL;
    task->input_area = task->area;
    return true;
}
