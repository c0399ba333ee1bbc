#include "cpu/job.h"

#include <stdatomic.h>
#include <string.h>

static const lc_cpu_skeleton *const skeletons[LC_SKELETON_COUNT] = {
    [LC_SKELETON_POINT] = &lc_cpu_point,         [LC_SKELETON_PAD] = &lc_cpu_pad,
    [LC_SKELETON_TRANSPOSE] = &lc_cpu_transpose, [LC_SKELETON_STENCIL] = &lc_cpu_stencil,
    [LC_SKELETON_COLUMNS] = &lc_cpu_columns,     [LC_SKELETON_ROWS] = &lc_cpu_rows,
    [LC_SKELETON_MEDIAN] = &lc_cpu_median,       [LC_SKELETON_RESAMPLE] = &lc_cpu_resample,
    [LC_SKELETON_GATHER] = &lc_cpu_gather,       [LC_SKELETON_STATS] = &lc_cpu_stats,
    [LC_SKELETON_HISTOGRAM] = &lc_cpu_histogram, [LC_SKELETON_DWT] = &lc_cpu_dwt,
    [LC_SKELETON_IDWT] = &lc_cpu_idwt,
};

typedef struct {
    const lc_pass *pass;
    const lc_cpu_skeleton *skeleton;
    lc_division division;
    int patches_across;
    lc_worker *workers;
    atomic_bool failed;
} job;

/* The stage whose pixels the patches divide. */
static const lc_stage *domain(const lc_pass *pass)
{
    return lc_traits[lc_pass_kind(pass)].sealed ? &pass->before : &pass->after;
}

lc_division lc_divide_by_rows(const lc_pass *pass)
{
    enum { PIXELS = 128 * LC_TILE, ROW_COST = 64 };
    int width = LC_MIN(domain(pass)->width, PIXELS);
    return (lc_division){width, LC_DIV_UP(PIXELS, width + ROW_COST)};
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

void lc_finish_planes(const lc_worker *worker, int x, int y, int n, int first_plane)
{
    const void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < worker->channels; c++)
        planes[c] = lc_plane(worker, first_plane + c);
    lc_finish(worker, x, y, n, planes);
}

void lc_read_planes(const lc_worker *worker, int x, int y, int n, int first_plane)
{
    void *planes[LC_MAX_CHANNELS] = {NULL};
    for (int c = 0; c < worker->channels; c++)
        planes[c] = lc_plane(worker, first_plane + c);
    lc_frame_bordered(worker->before, &worker->skeleton->border, x, y, n, planes);
}

/* Each thread makes its own frames, so that only those that get work pay for them. Planes are an
 * odd number of cache lines apart, so that a column of them does not crowd one set of the cache. */
static bool equip(const job *j, lc_worker *worker)
{
    const lc_pass *pass = j->pass;
    size_t stride = LC_ROUND_UP(j->division.plane_length + LC_BLOCK, 32) + 16;
    size_t size = (j->division.planes * stride + 16) * sizeof(lc_word);
    *worker = (lc_worker){.pass = pass,
                          .skeleton = pass->core ? pass->core->skeleton : NULL,
                          .loops = LC_BEST(lc_loops),
                          .target = lc_pass_target(pass),
                          .before = pass->core ? lc_frame_new(&pass->before) : NULL,
                          .after = lc_frame_new(&pass->after),
                          .channels = pass->before.expr.output_count,
                          .stride = stride,
                          .scratch = aligned_alloc(64, size)};
    if (worker->scratch)
        memset(worker->scratch, 0, size);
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
    const lc_stage *whole = domain(j->pass);
    int x = (int)(task % j->patches_across) * j->division.width;
    int y = (int)(task / j->patches_across) * j->division.height;
    j->skeleton->run(worker, (lc_patch){x, y, LC_MIN(j->division.width, whole->width - x),
                                        LC_MIN(j->division.height, whole->height - y)});
}

static void add_up(const job *j, int workers)
{
    lc_target target = lc_pass_target(j->pass);
    memset((void *)target.address, 0, target.end);
    for (int i = 0; i < workers; i++)
        if (j->workers[i].pass)
            j->skeleton->add_up(&j->workers[i]);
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
    j.patches_across = LC_DIV_UP(domain(pass)->width, j.division.width);
    size_t patches = (size_t)j.patches_across * LC_DIV_UP(domain(pass)->height, j.division.height);
    lc_workers_run(workers, patches, run_patch, &j);
    if (j.skeleton->add_up && !j.failed)
        add_up(&j, count);
    for (int i = 0; i < count; i++) {
        free(j.workers[i].before);
        free(j.workers[i].after);
        free(j.workers[i].scratch);
    }
    free(j.workers);
    return !j.failed;
}
