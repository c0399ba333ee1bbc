/* Times a peer's jobs by the wall clock, as `in_a_loop` in bench/timer.lua times lucida's. */
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BATCH_MS 20.0
#define BUDGET_MS 300.0
enum { MIN_BATCHES = 3, MAX_BATCHES = 7, SPARE_ROWS = 4 };

static peer_images images;

void peer_check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    printf("CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* From the first of `calls` calls until the card has finished the last. Once the job has set
 * *status, it is not called again. */
static double batch_ms(const peer_job *job, int calls, int *status)
{
    double start = now_ms();
    for (int i = 0; i < calls && !*status; i++)
        *status = job->start(&images);
    peer_check(cudaDeviceSynchronize());
    return now_ms() - start;
}

static double median_ms(const peer_job *job, int *status)
{
    batch_ms(job, 1, status); /* the warm-up */
    int calls = 1;
    double ms = batch_ms(job, calls, status);
    while (ms < BATCH_MS && !*status) {
        calls = (int)(calls * clamp(1.2 * BATCH_MS / ms, 1, 100)) + 1;
        ms = batch_ms(job, calls, status);
    }
    int batches = (int)clamp(BUDGET_MS / ms, MIN_BATCHES, MAX_BATCHES);
    double times[MAX_BATCHES] = {0};
    for (int i = 0; i < batches; i++)
        times[i] = batch_ms(job, calls, status) / calls;
    qsort(times, batches, sizeof *times, ascending);
    return times[batches / 2];
}

static void report(const peer_job *job)
{
    int status = 0;
    double ms = median_ms(job, &status);
    if (status)
        printf("%s\tstatus %d\n", job->name, status);
    else
        printf("%s\t%.6f\n", job->name, ms);
    fflush(stdout);
}

static void make_images(int side)
{
    size_t size = (size_t)side * side * 4, spare = (size_t)side * 4 * SPARE_ROWS;
    void *source, *result;
    unsigned char *host = malloc(size);
    peer_check(host ? cudaSuccess : cudaErrorMemoryAllocation);
    unsigned long long state = 1;
    for (size_t i = 0; i < size; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        host[i] = state >> 56;
    }
    peer_check(cudaMalloc(&source, size + 2 * spare));
    peer_check(cudaMalloc(&result, 4 * size));
    images = (peer_images){side, size, host, (unsigned char *)source + spare, result};
    peer_check(cudaMemcpy(images.source, host, size, cudaMemcpyHostToDevice));
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (side < 1) {
        printf("usage: %s SIDE JOB...\n", argv[0]);
        return 2;
    }
    make_images(side);
    peer_prepare();
    for (int i = 2; i < argc; i++)
        for (const peer_job *job = peer_jobs; job->name; job++)
            if (strcmp(job->name, argv[i]) == 0)
                report(job);
    return 0;
}
