/* Running a pass on the CPU: its result is cut into patches, and threads take them in turn. */
#ifndef LC_CPU_JOB_H
#define LC_CPU_JOB_H

#include "base/workers.h"
#include "cpu/frame.h"

typedef struct {
    int x, y, width, height;
} lc_patch;

/* How a skeleton wants its work cut up, and the scratch planes that each thread needs. */
typedef struct {
    int width, height; /* of a patch, at most */
    int planes, plane_length;
} lc_division;

/* What one thread works with. */
typedef struct {
    const lc_pass *pass;
    const lc_skeleton *skeleton;
    const lc_loops *loops;
    lc_target target;
    lc_frame *before, *after;
    int channels;     /* of the skeleton's input */
    size_t stride;    /* words from one scratch plane to the next */
    lc_word *scratch; /* starts as zeros, and keeps its values from one patch to the next */
} lc_worker;

/* Planes are aligned, and have room for loops to run on to a multiple of LC_BLOCK. */
static inline void *lc_plane(const lc_worker *worker, int index)
{
    return worker->scratch + index * worker->stride;
}

/* The twin of one of the kernels. */
typedef struct {
    lc_division (*divide)(const lc_pass *pass);
    void (*run)(const lc_worker *worker, lc_patch patch);
    void (*add_up)(const lc_worker *worker); /* if the skeleton adds: for each thread, at the end */
} lc_cpu_skeleton;

extern const lc_cpu_skeleton lc_cpu_point, lc_cpu_pad, lc_cpu_transpose, lc_cpu_stencil,
    lc_cpu_columns, lc_cpu_rows, lc_cpu_median, lc_cpu_resample, lc_cpu_gather, lc_cpu_stats,
    lc_cpu_histogram, lc_cpu_dwt, lc_cpu_idwt;

/* Whole rows, or pieces of very long ones: enough pixels to be worth waking a thread for. */
lc_division lc_divide_by_rows(const lc_pass *pass);

/* Runs the last stage on n pixels from (x, y) and stores them. `core` has a plane for each channel
 * of the skeleton's result. */
void lc_finish(const lc_worker *worker, int x, int y, int n, const void *const *core);

/* Likewise from consecutive scratch planes. */
void lc_finish_planes(const lc_worker *worker, int x, int y, int n, int first_plane);

/* Fills consecutive scratch planes with n pixels of the skeleton's input, or of its border. */
void lc_read_planes(const lc_worker *worker, int x, int y, int n, int first_plane);

/* False without memory. */
bool lc_cpu_run(lc_workers *workers, const lc_pass *pass);

#endif
