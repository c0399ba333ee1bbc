#include "cpu/job.h"

#include <stdatomic.h>

static const lc_cpu_skeleton *const skeletons[LC_SKELETON_COUNT] = {
    [LC_SKELETON_POINT] = &lc_cpu_point,
    [LC_SKELETON_PAD] = &lc_cpu_pad,
};

typedef struct {
    const lc_pass *pass;
    const lc_cpu_skeleton *skeleton;
    lc_division division;
    int patches_across;
    lc_worker *workers;
    atomic_bool failed;
} job;

lc_division lc_divide_by_rows(const lc_pass *pass)
{
    enum { PIXELS = 128 * LC_TILE, ROW_COST = 64 };
    int width = LC_MIN(pass->after.width, PIXELS);
    return (lc_division){width, LC_DIV_UP(PIXELS, width + ROW_COST), 0};
}

static void store(const lc_worker *worker, int x, int y, int n, const void *const *planes)
{
    const lc_stage *after = &worker->pass->after;
    const lc_target *target = &worker->target;
    lc_store_loop *loop = worker->loops->store[after->type];
    int channels = after->expr.output_count, pixel = channels * lc_type_size(after->type);
    int offset = (target->x0 + x) * pixel, whole = LC_MIN(n, (target->end - offset) / pixel);
    uint8_t *first = (uint8_t *)(target->address + y * target->pitch) + offset;
    loop(first, planes, channels, whole);
    if (whole < n) { /* interleaved columns end with an even one */
        const void *last[LC_MAX_CHANNELS];
        for (int c = 0; c < channels / 2; c++)
            last[c] = (const uint32_t *)planes[c] + whole;
        loop(first + whole * pixel, last, channels / 2, 1);
    }
}

void lc_finish(const lc_worker *worker, int x, int y, int n, const void *const *core)
{
    for (int done = 0; done < n; done += LC_TILE) {
        const void *planes[LC_MAX_CHANNELS];
        for (int c = 0; core && c < worker->pass->core->shape.channels; c++)
            planes[c] = (const uint32_t *)core[c] + done;
        int count = LC_MIN(n - done, LC_TILE);
        store(worker, x + done, y, count, lc_frame_run(worker->after, x + done, y, count, planes));
    }
}

/* Each thread makes its own frames, so that only those that get work pay for them. */
static bool equip(const job *j, lc_worker *worker)
{
    const lc_pass *pass = j->pass;
    *worker = (lc_worker){.pass = pass,
                          .skeleton = pass->core ? &pass->core->skeleton : NULL,
                          .loops = LC_BEST(lc_loops),
                          .target = lc_pass_target(pass),
                          .before = pass->core ? lc_frame_new(&pass->before) : NULL,
                          .after = lc_frame_new(&pass->after),
                          .scratch = aligned_alloc(64, LC_ROUND_UP(j->division.scratch + 1, 64))};
    return (worker->before || !pass->core) && worker->after && worker->scratch;
}

static void run_patch(void *context, size_t task, int index)
{
    job *j = context;
    lc_worker *worker = &j->workers[index];
    if (j->failed || (!worker->pass && !equip(j, worker))) {
        j->failed = true;
        return;
    }
    int x = (int)(task % j->patches_across) * j->division.width;
    int y = (int)(task / j->patches_across) * j->division.height;
    j->skeleton->run(worker, (lc_patch){x, y, LC_MIN(j->division.width, worker->target.width - x),
                                        LC_MIN(j->division.height, worker->target.height - y)});
}

bool lc_cpu_run(lc_workers *workers, const lc_pass *pass)
{
    int count = lc_workers_count(workers);
    job j = {.pass = pass,
             .skeleton = skeletons[lc_pass_kind(pass)],
             .workers = calloc(count, sizeof(lc_worker))};
    if (!j.workers)
        return false;
    j.division = j.skeleton->divide(pass);
    j.patches_across = LC_DIV_UP(pass->after.width, j.division.width);
    size_t patches = (size_t)j.patches_across * LC_DIV_UP(pass->after.height, j.division.height);
    lc_workers_run(workers, patches, run_patch, &j);
    for (int i = 0; i < count; i++) {
        free(j.workers[i].before);
        free(j.workers[i].after);
        free(j.workers[i].scratch);
    }
    free(j.workers);
    return !j.failed;
}
