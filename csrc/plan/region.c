/* A region grows from its roots, the tasks that the stage must produce, towards the pixels
 * in memory. It takes the newest task first, so each task is decided after all its readers
 * in the region. */
#include "plan/region.h"

#include <limits.h>

#include "plan/map.h"

/* The limit on loads is lower for a stage before a skeleton, which needs registers for its own
 * window and for several rows of loads in flight. */
enum { MAX_LOADS_BEFORE = 4 };

/* The index of the use with this load, which is added as pending if it is new. */
static int find_use(lc_region *region, lc_load load)
{
    for (int i = region->use_count - 1; i >= 0; i--)
        if (lc_same_load(&region->uses[i].load, &load))
            return i;
    region->uses[region->use_count] = (lc_use){.load = load};
    region->code += load.image->shape.channels;
    region->loads++;
    return region->use_count++;
}

static lc_use *newest_pending(lc_region *region)
{
    lc_use *newest = NULL;
    for (lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        if (use->role == LC_PENDING &&
            (!newest || use->load.image->number > newest->load.image->number))
            newest = use;
    return newest;
}

static bool refuse(lc_use *use, const char *why)
{
    use->load.why = why;
    use->did_not_fit = true;
    return false;
}

/* Inlines a point task or a view, unless that would exceed the limit on instructions
 * or on loads. */
static bool try_inlining(lc_region *region, lc_use *use, bool is_ours, int height, int max_loads)
{
    const lc_task *task = use->load.image;
    lc_map map = use->load.map;
    if (task->kind == LC_TASK_VIEW && !lc_map_compose(map, task->map, height, &map))
        return refuse(use, "one pass cannot read through two stacked row splits");
    int own_code = (task->kind == LC_TASK_POINT ? task->expr.count : 0) + task->input_count;
    if (region->code + own_code + task->input_count * LC_MAX_CHANNELS > LC_MAX_CODE)
        return refuse(use, "one kernel for more operations would take too long to compile");

    int use_count = region->use_count, code = region->code, loads = region->loads;
    int *links = region->links + region->link_count;
    for (int i = 0; i < task->input_count; i++) {
        bool is_lookup = i >= task->input_count - task->lookup_count;
        links[i] =
            find_use(region, (lc_load){task->inputs[i], is_lookup ? LC_IDENTITY : map, is_lookup});
    }
    region->loads += lc_needs_coordinates(task) - 1;
    if (region->loads > max_loads) {
        region->use_count = use_count;
        region->code = code;
        region->loads = loads;
        return refuse(use, "the next pass would read too many images");
    }
    region->code += own_code;
    use->links = region->link_count;
    region->link_count += task->input_count;
    bool pixel_for_pixel = task->kind == LC_TASK_POINT || lc_task_is_crop(task);
    for (int i = 0; is_ours && pixel_for_pixel && i < task->input_count; i++)
        region->uses[links[i]].private_readers++;
    return true;
}

/* Whether only this stage reads the task, and reads exactly the task's area. */
static bool is_private(const lc_use *use, lc_rect area)
{
    const lc_task *task = use->load.image;
    lc_rect read = {use->load.map.x0, use->load.map.y0, area.width, area.height};
    return use->private_readers == task->readers && memcmp(&read, &task->area, sizeof read) == 0;
}

/* Why the stage loads a task that it was allowed to fuse, and had room for. */
static const char *why_loaded(const lc_use *use, const lc_region *region,
                              const lc_region_request *request, bool is_ours)
{
    const lc_task *task = use->load.image;
    if (use->load.is_lookup)
        return "it makes a look-up table";
    if (!request->fuse)
        return "the next pass needs all its input in memory";
    if (task->kind == LC_TASK_ASSEMBLY)
        return "a join or merge is put together in memory";
    if (task->kind == LC_TASK_SKELETON && task->skeleton->stores_itself)
        return "its kernel stores its own result";
    if (!is_ours && (use->load.map.dx != 1 || use->load.map.dy != 1))
        return "a flip or split follows a filter";
    if (!is_ours || request->is_joint)
        return "several operations read a filter's result";
    if (!request->output)
        return "it feeds a filter that cannot share its pass";
    return region->skeleton ? "the pass that reads it has a filter already"
                            : "a filter cannot store straight into a join or merge";
}

/* A root that is a row shorter than the stage repeats its last row, so no load leaves its image. */
static lc_map root_map(const lc_region_request *request, const lc_task *root, lc_map map)
{
    if (request->is_joint && root->shape.height < request->area.height) {
        map.cut = root->shape.height;
        map.jump = -1;
        map.viewed = true;
    }
    return map;
}

static void grow(lc_region *region, const lc_region_request *request, int max_loads)
{
    region->use_count = region->link_count = region->root_count = 0;
    region->code = region->loads = 0;
    region->skeleton = NULL;
    lc_map map = {.x0 = request->area.x,
                  .dx = 1,
                  .y0 = request->area.y,
                  .dy = 1,
                  .shifted = request->unaligned || request->is_cropped,
                  .viewed = request->is_cropped};
    for (int i = 0; i < LC_COUNT(request->roots) && request->roots[i]; i++) {
        lc_task *task = request->roots[i];
        int root = find_use(region, (lc_load){task, root_map(request, task, map), false});
        region->uses[root].private_readers++;
        region->roots[region->root_count++] = root;
    }

    for (lc_use *use; (use = newest_pending(region));) {
        lc_task *task = use->load.image;
        bool is_output = lc_is_output(request, task);
        bool is_ours = is_output || is_private(use, request->area);
        bool may_take_skeleton = request->with_skeleton && !region->skeleton && is_ours;
        use->role = LC_LOADED;
        use->load.why = why_loaded(use, region, request, is_ours);
        bool is_stored = task->is_wanted && !(task->is_result && request->ignores_results);
        if (!is_output && (!request->fuse || is_stored || use->load.is_lookup))
            continue;
        if (task->ends_transform && !may_take_skeleton)
            continue;
        if (task->kind == LC_TASK_SKELETON && may_take_skeleton &&
            (is_output || !task->skeleton->stores_itself)) {
            use->role = LC_FROM_SKELETON;
            region->skeleton = task;
            region->loads--;
        } else if ((task->kind == LC_TASK_POINT || task->kind == LC_TASK_VIEW) &&
                   try_inlining(region, use, is_ours, request->area.height, max_loads)) {
            use->role = LC_INLINED;
        }
    }
}

/* Branches often rejoin at one input, which lowers the load count again. So grow without a limit
 * first, and enforce it only if needed. */
void lc_region_grow(lc_region *region, const lc_region_request *request)
{
    grow(region, request, INT_MAX);
    int max_loads = request->output ? LC_MAX_LOADS : LC_MAX(MAX_LOADS_BEFORE, region->root_count);
    if (region->loads > max_loads)
        grow(region, request, max_loads);
}
