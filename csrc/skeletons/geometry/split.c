#include "geometry/split.h"
#include "skeletons/parts.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_split *split = task->params;
    int last = result.x + result.width - 1;
    if (result.x < split->evens && last >= split->evens)
        return (lc_rect){0, result.y, task->shape.width, result.height};
    return (lc_rect){lc_split_column(*split, result.x), result.y, 2 * result.width - 1,
                     result.height};
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card, (void)err;
    lc_configure_runs(pass, 2, config);
    return LC_OK;
}

/* Stores n pixels from (x, y), all of one half of the result. */
static void store_span(const lc_worker *worker, int x, int y, int n)
{
    const lc_step_args *step = &worker->step;
    int first = lc_split_column(*(const lc_split *)worker->params, step->result_x + x);
    int row = y + lc_shift_y(step);
    lc_interpreter_skip_columns(worker->before, first - step->input_x, 2);
    if (lc_stage_is_verbatim(&worker->pass->after)) {
        lc_interpret_into(worker->before, 0, row, n, lc_result_pixel(worker, x, y));
        return;
    }
    for (int done = 0; done < n; done += LC_CHUNK) {
        int count = LC_MIN(n - done, LC_CHUNK);
        lc_store_result(worker, x + done, y, count,
                        lc_interpret(worker->before, done, row, count, NULL));
    }
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_split *split = worker->params;
    int end = tile.x + tile.width,
        middle = lc_iclamp(split->evens - worker->step.result_x, tile.x, end);
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        if (middle > tile.x)
            store_span(worker, tile.x, y, middle - tile.x);
        if (middle < end)
            store_span(worker, middle, y, end - middle);
    }
}

const lc_skeleton lc_skeleton_split = {
    .reads_unaligned = true,
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/split", configure},
    .cpu = &(const lc_cpu_skeleton){lc_row_tiling, run},
};
