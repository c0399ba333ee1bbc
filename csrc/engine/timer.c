#include "engine/timer.h"

#include "engine/compute.h"

#define SAMPLE_MS 1.0   /* the shortest sample: long enough to hide the cost of its marks */
#define BUDGET_MS 300.0 /* about the most for all the samples together */
#define COPY_BYTES ((size_t)256 << 20) /* several times any cache */
enum { MAX_REPEATS = 50, MIN_SAMPLES = 3 };

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* An untimed run goes first: it compiles, warms the caches, and lets the host get ahead. */
static lc_status sample(lc_device *device, lc_timed *work, void *context, int samples, int repeats,
                        double *median, lc_error *err)
{
    LC_TRY(work(context, err));
    LC_TRY(device->backend->mark(device, 0, err));
    for (int i = 1; i <= samples; i++) {
        for (int k = 0; k < repeats; k++)
            LC_TRY(work(context, err));
        LC_TRY(device->backend->mark(device, i, err));
    }
    double times[LC_MARKS] = {0};
    for (int i = 0; i < samples; i++)
        LC_TRY(device->backend->time_between(device, i, &times[i], err));
    qsort(times, samples, sizeof *times, ascending);
    *median = LC_MAX(times[samples / 2] / repeats, 1e-6);
    return LC_OK;
}

static lc_status median_ms(lc_device *device, lc_timed *work, void *context, double *ms,
                           lc_error *err)
{
    LC_TRY(sample(device, work, context, 1, 1, ms, err));
    if (*ms > BUDGET_MS)
        return LC_OK;
    int repeats = (int)LC_MIN(SAMPLE_MS / *ms + 1, MAX_REPEATS);
    int samples = (int)LC_MAX(MIN_SAMPLES, LC_MIN(BUDGET_MS / (*ms * repeats), LC_MARKS - 1));
    return sample(device, work, context, samples, repeats, ms, err);
}

typedef struct {
    lc_device *device;
    uintptr_t address;
    size_t size;
} copy_job;

static lc_status copy_half(void *context, lc_error *err)
{
    const copy_job *job = context;
    return job->device->backend->copy(job->device, job->address + job->size, job->address,
                                      job->size, err);
}

/* Memory that was never written may have no physical pages yet, and zeros can be copied faster
 * than real pixels. */
static lc_status fill_with_noise(const copy_job *job, lc_error *err)
{
    enum { WORDS = 1 << 14 };
    int *row = malloc(WORDS * sizeof *row);
    if (!row)
        return lc_fail_memory(err);
    for (int i = 0; i < WORDS; i++)
        row[i] = lc_hash(0, i);
    size_t pitch = WORDS * sizeof *row;
    lc_pixels rows = {{WORDS, (int)(job->size / pitch), 1, LC_I32}, (uint8_t *)row, 0};
    lc_status status = job->device->backend->upload(job->device, &rows, job->address, pitch, err);
    free(row);
    return status;
}

/* Measures a plain copy's bandwidth. Its buffer is not an image, so it bypasses the pool
 * and the counters. */
static lc_status measure_copy(lc_device *device, lc_error *err)
{
    size_t room = LC_MIN(device->counters->memory_limit, device->memory) / 8, megabyte = 1 << 20;
    copy_job job = {device, 0, LC_MIN(COPY_BYTES, LC_MAX(room / megabyte, 1) * megabyte)};
    LC_TRY(device->backend->allocate(device, 2 * job.size, &job.address, err));
    double ms;
    lc_status status = fill_with_noise(&job, err);
    if (status == LC_OK)
        status = median_ms(device, copy_half, &job, &ms, err);
    if (status == LC_OK)
        device->copy_gbps = 2e-6 * (double)job.size / ms;
    device->backend->release(device, job.address, 2 * job.size);
    return status;
}

lc_status lc_time_work(lc_device *device, lc_timed *work, void *context, size_t bytes,
                       lc_timing *out, lc_error *err)
{
    LC_TRY(median_ms(device, work, context, &out->ms, err));
    if (device->copy_gbps == 0)
        LC_TRY(measure_copy(device, err));
    out->bytes = bytes;
    out->gbps = 1e-6 * (double)bytes / out->ms;
    out->of_copy = out->gbps / device->copy_gbps;
    return LC_OK;
}

typedef struct {
    lc_engine *engine;
    lc_plan plan;
    const lc_launch *launch;
} plan_job;

static lc_status run_plan(void *context, lc_error *err)
{
    const plan_job *job = context;
    return lc_plan_run(job->engine, &job->plan, job->launch, err);
}

lc_status lc_time_node(lc_engine *engine, lc_node *node, const lc_launch *launch, lc_timing *out,
                       lc_error *err)
{
    plan_job job = {.engine = engine, .launch = launch};
    lc_status status = lc_plan_make(engine, node, &job.plan, err);
    job.plan.keeps_tables = true; /* making one is no part of the kernels' time */
    if (status == LC_OK)
        status = lc_time_work(node->device, run_plan, &job, job.plan.bytes, out, err);
    lc_plan_free(&job.plan);
    return status;
}
