/* Times a peer's jobs as csrc/engine/timer.c times lucida's. */
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_MS 1.0
#define BUDGET_MS 300.0
enum { MAX_REPEATS = 50, MIN_SAMPLES = 3, MAX_SAMPLES = 15, SPARE_ROWS = 4 };

static peer_images images;
static cudaEvent_t marks[MAX_SAMPLES + 1];

void peer_check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    printf("CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int clamp(double value, int low, int high)
{
    return value < low ? low : value > high ? high : (int)value;
}

static int sample(const peer_job *job, int samples, int repeats, double *median)
{
    int status = job->start(&images);
    peer_check(cudaEventRecord(marks[0], 0));
    for (int i = 1; i <= samples; i++) {
        for (int k = 0; k < repeats && !status; k++)
            status = job->start(&images);
        peer_check(cudaEventRecord(marks[i], 0));
    }
    peer_check(cudaDeviceSynchronize());
    float times[MAX_SAMPLES];
    for (int i = 0; i < samples; i++)
        peer_check(cudaEventElapsedTime(&times[i], marks[i], marks[i + 1]));
    qsort(times, samples, sizeof *times, ascending);
    *median = times[samples / 2] / (double)repeats;
    return status;
}

static void report(const peer_job *job)
{
    double ms;
    int status = sample(job, 1, 1, &ms);
    if (!status && ms <= BUDGET_MS) {
        int repeats = clamp(SAMPLE_MS / ms + 1, 1, MAX_REPEATS);
        int samples = clamp(BUDGET_MS / (ms * repeats), MIN_SAMPLES, MAX_SAMPLES);
        status = sample(job, samples, repeats, &ms);
    }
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
    for (int i = 0; i <= MAX_SAMPLES; i++)
        peer_check(cudaEventCreate(&marks[i]));
    make_images(side);
    peer_prepare();
    for (int i = 2; i < argc; i++)
        for (const peer_job *job = peer_jobs; job->name; job++)
            if (strcmp(job->name, argv[i]) == 0)
                report(job);
    return 0;
}
