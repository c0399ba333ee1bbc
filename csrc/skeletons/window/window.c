/* Runs a window program: see window/program.h. */
#include "skeletons/list.h"
#include "window/draft.h"
#include "window/tables.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_window_draft *draft = task->params;
    return lc_grow_rect(result, draft->reach.dx, draft->reach.dy);
}

static size_t measure_table(lc_task *task, const lc_limits *limits)
{
    (void)limits;
    return ((const lc_window_program *)task->params)->table_words;
}

static bool fill_table(const lc_task *task, void *words)
{
    lc_fill_tables(task->table_source, task->table_source_size / sizeof(uint32_t), words);
    return true;
}

const lc_skeleton lc_skeleton_window = {
    .footprint = footprint,
    .measure_table = measure_table,
    .fill_table = fill_table,
    .cuda = &lc_window_cuda,
    .cpu = &lc_window_cpu,
};
