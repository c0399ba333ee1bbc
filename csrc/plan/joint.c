#include "plan/joint.h"

/* How many older results are considered, which keeps a long list's planning linear. */
enum { MAX_CANDIDATES = 32 };

/* Grows the region that a result would have if it were the only one. False unless that is only
 * per-pixel work. */
static bool grow_alone(lc_task *task, lc_region *region)
{
    if (task->kind != LC_TASK_POINT && task->kind != LC_TASK_VIEW)
        return false;
    lc_region_grow(region, &(lc_region_request){.roots = {task},
                                                .area = task->area,
                                                .output = task,
                                                .fuse = true,
                                                .with_skeleton = true,
                                                .ignores_results = true});
    return !region->skeleton;
}

static void mark_reached(const lc_region *region, const lc_task *newest)
{
    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        use->load.image->reached_by = newest;
}

static bool shares_a_task(const lc_region *region, const lc_task *newest)
{
    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        if (use->load.image->reached_by == newest)
            return true;
    return false;
}

/* Adds a root to a request, if there is room. Sides may differ by one, as those of the halves of an
 * odd split do. */
static bool add_root(lc_region_request *request, lc_task *task)
{
    int count = 0, channels = task->shape.channels;
    for (; count < LC_MAX_PASS_OUTPUTS && request->roots[count]; count++) {
        lc_shape shape = request->roots[count]->shape;
        if (abs(shape.width - task->shape.width) > 1 || abs(shape.height - task->shape.height) > 1)
            return false;
        channels += shape.channels;
    }
    if (count == LC_MAX_PASS_OUTPUTS || channels > LC_MAX_OUTPUTS)
        return false;
    request->roots[count] = task;
    request->area.width = LC_MAX(request->area.width, task->shape.width);
    request->area.height = LC_MAX(request->area.height, task->shape.height);
    return true;
}

/* Whether the stage stores nothing for lack of room, which separate passes might have had. */
static bool is_uncut(const lc_region *region)
{
    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        if (use->did_not_fit)
            return false;
    return true;
}

/* Whether the joint pass, or one that will run before it, needs one of its results in memory. */
static bool is_circular(const lc_region *region, const lc_region_request *request,
                        const lc_task *oldest)
{
    for (lc_task *task = request->output; task != oldest->older; task = task->older)
        task->is_needed_earlier =
            task->is_wanted && !task->is_joined && !lc_is_output(request, task);
    for (const lc_use *use = region->uses; use < region->uses + region->use_count; use++)
        use->load.image->is_needed_earlier |= use->role == LC_LOADED;
    for (const lc_task *task = request->output; task != oldest->older; task = task->older) {
        if (task->is_needed_earlier && (task->is_joined || lc_is_output(request, task)))
            return true;
        for (int i = 0; task->is_needed_earlier && i < task->input_count; i++)
            task->inputs[i]->is_needed_earlier = true;
    }
    return false;
}

static void try_joining(lc_task *task, lc_region *region, lc_region_request *request)
{
    lc_region_request larger = *request;
    if (!add_root(&larger, task) || !grow_alone(task, region) ||
        !shares_a_task(region, request->output))
        return;
    mark_reached(region, request->output);
    lc_region_grow(region, &larger);
    if (is_uncut(region) && !is_circular(region, &larger, task))
        *request = larger;
}

bool lc_find_joint_pass(lc_task *newest, lc_region *region, lc_region_request *request)
{
    if (!grow_alone(newest, region))
        return false;
    mark_reached(region, newest);
    *request = (lc_region_request){
        .roots = {newest}, .area = newest->area, .output = newest, .fuse = true, .is_joint = true};
    int candidates = 0;
    for (lc_task *task = newest->older; task && candidates < MAX_CANDIDATES; task = task->older) {
        if (task->is_result && !task->is_joined) {
            try_joining(task, region, request);
            candidates++;
        }
    }
    if (request->roots[1])
        lc_region_grow(region, request);
    return request->roots[1] != NULL;
}
