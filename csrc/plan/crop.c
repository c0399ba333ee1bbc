/* Tasks are visited newest first. So by the time a task works out what it needs of its inputs, all
 * its readers have added what they need to its area. */
#include "plan/crop.h"

/* Columns or rows `first` to `end` (exclusive). */
typedef struct {
    int first, end;
} interval;

static interval columns_of(lc_rect rect)
{
    return (interval){rect.x, rect.x + rect.width};
}

static interval rows_of(lc_rect rect)
{
    return (interval){rect.y, rect.y + rect.height};
}

static lc_rect rect_of(interval columns, interval rows)
{
    return (lc_rect){columns.first, rows.first, columns.end - columns.first, rows.end - rows.first};
}

static interval interval_around(interval a, interval b)
{
    return (interval){LC_MIN(a.first, b.first), LC_MAX(a.end, b.end)};
}

static interval interval_between(int a, int b)
{
    return (interval){LC_MIN(a, b), LC_MAX(a, b) + 1};
}

static void need_whole(lc_task *task)
{
    task->area = lc_whole(task->shape);
    task->is_cropped = false;
}

static void need(lc_task *task, lc_rect part)
{
    if (lc_rect_is_empty(part))
        return;
    if (!task->is_cropped)
        need_whole(task);
    else if (lc_rect_is_empty(task->area))
        task->area = part;
    else
        task->area = rect_of(interval_around(columns_of(task->area), columns_of(part)),
                             interval_around(rows_of(task->area), rows_of(part)));
}

/* The bounding box of `rect` after a map. A map is linear on each side of its cut, so only the
 * rectangle's edges and the two rows at the cut can be extremes. */
static lc_rect through_map(lc_map map, lc_rect rect)
{
    int top = rect.y, bottom = rect.y + rect.height - 1;
    interval rows = interval_between(lc_map_y(map, top), lc_map_y(map, bottom));
    if (top < map.cut && map.cut <= bottom)
        rows = interval_around(
            rows, interval_between(lc_map_y(map, map.cut - 1), lc_map_y(map, map.cut)));
    return rect_of(interval_between(lc_map_x(map, rect.x), lc_map_x(map, rect.x + rect.width - 1)),
                   rows);
}

/* The pixels, along a side of length `size`, that are read for `wanted` once the border rule is
 * applied. A skeleton is given only these, and applies its border rule at their ends instead of the
 * image's. That gives the same values, because `wanted` passes one of those ends only where that
 * end is the whole image's edge too. */
static interval inside_image(interval wanted, int border_mode, int size)
{
    bool passes_start = wanted.first < 0;
    bool passes_end = wanted.end > size;
    if (border_mode == LC_WRAP && (passes_start || passes_end))
        return (interval){0, size};
    if (border_mode == LC_MIRROR)
        wanted =
            (interval){passes_end ? LC_MIN(wanted.first, 2 * size - 1 - wanted.end) : wanted.first,
                       passes_start ? LC_MAX(wanted.end, 1 - wanted.first) : wanted.end};
    return (interval){LC_MAX(0, LC_MIN(wanted.first, size - 1)),
                      LC_MAX(1, LC_MIN(wanted.end, size))};
}

/* Any inputs after the first are read at the result's own coordinates, unless they join it. */
static void need_skeleton_inputs(lc_task *task)
{
    lc_rect wanted = task->skeleton->footprint(task, task->area);
    const lc_border *border = &task->border;
    task->input_area = rect_of(inside_image(columns_of(wanted), border->mode, border->width),
                               inside_image(rows_of(wanted), border->mode, border->height));
    for (int i = 0; i < task->input_count; i++)
        if (i >= task->input_count - task->lookup_count)
            need_whole(task->inputs[i]);
        else
            need(task->inputs[i], i == 0 || task->joins_inputs ? task->input_area : task->area);
}

lc_rect lc_assembly_part(const lc_task *assembly, int input, int start, lc_placement *placement)
{
    lc_layout layout = assembly->layout;
    bool across = layout == LC_ACROSS || layout == LC_ALTERNATE_COLUMNS;
    interval columns = columns_of(assembly->area), rows = rows_of(assembly->area);
    interval area = across ? columns : rows, part;
    if (layout == LC_ACROSS || layout == LC_DOWN) {
        part = (interval){LC_MAX(area.first - start, 0),
                          LC_MIN(area.end - start, lc_assembly_length(assembly, input))};
        int offset = start + part.first - area.first;
        *placement = across ? (lc_placement){.x0 = offset, .dy = 1, .clipped = true}
                            : (lc_placement){.y0 = offset, .dy = 1};
    } else {
        part = (interval){area.first / 2, (area.end + 1 - input) / 2};
        *placement = across ? (lc_placement){.dy = 1} : (lc_placement){.y0 = input, .dy = 2};
    }
    return across ? rect_of(part, rows) : rect_of(columns, part);
}

/* Widens an interval of interleaved rows or columns, so that it starts at an even one and includes
 * an odd one. */
static interval from_even_line(interval lines)
{
    return (interval){LC_MAX(lines.first - 1, 0) / 2 * 2, LC_MAX(lines.end, 2)};
}

static void need_assembly_inputs(lc_task *task)
{
    interval columns = columns_of(task->area), rows = rows_of(task->area);
    task->area = rect_of(task->layout == LC_ALTERNATE_COLUMNS ? from_even_line(columns) : columns,
                         task->layout == LC_ALTERNATE_ROWS ? from_even_line(rows) : rows);
    for (int i = 0, start = 0; i < task->input_count; start += lc_assembly_length(task, i++))
        need(task->inputs[i], lc_assembly_part(task, i, start, &(lc_placement){0}));
}

/* A task that ends a transform must keep its skeleton's area, or the two could not share a pass. */
static bool can_be_cropped(const lc_task *task)
{
    for (int i = 0; task->ends_transform && i < task->input_count; i++) {
        const lc_task *input = task->inputs[i];
        if (input->kind == LC_TASK_SKELETON && input->node == task->node)
            return input->skeleton->footprint != NULL;
    }
    return task->kind == LC_TASK_SKELETON ? task->skeleton->footprint != NULL
                                          : task->kind != LC_TASK_STORED;
}

static void need_inputs(lc_task *task)
{
    if (task->kind == LC_TASK_VIEW && (task->is_cropped || lc_task_is_crop(task))) {
        need(task->inputs[0], through_map(task->map, task->area));
    } else if (task->is_cropped && task->kind == LC_TASK_SKELETON) {
        need_skeleton_inputs(task);
    } else if (task->is_cropped && task->kind == LC_TASK_ASSEMBLY) {
        need_assembly_inputs(task);
    } else {
        int in_part = task->is_cropped ? task->input_count - task->lookup_count : 0;
        for (int i = 0; i < task->input_count; i++)
            if (i < in_part)
                need(task->inputs[i], task->area);
            else
                need_whole(task->inputs[i]);
    }
}

void lc_crop_tasks(const lc_tasks *tasks)
{
    for (lc_task *task = tasks->newest->older; task; task = task->older) {
        /* A workspace is no task's input, and stays whole. */
        if (task->kind != LC_TASK_WORKSPACE && !task->is_result) {
            task->is_cropped = can_be_cropped(task);
            task->area = (lc_rect){0};
        }
    }
    for (lc_task *task = tasks->newest; task; task = task->older)
        if (!lc_rect_is_empty(task->area))
            need_inputs(task);
}
