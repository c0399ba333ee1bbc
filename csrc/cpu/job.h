/* Running a pass on the CPU: its result is cut into patches, and threads take them in turn. */
#ifndef LC_CPU_JOB_H
#define LC_CPU_JOB_H

#include "base/workers.h"
#include "cpu/frame.h"

typedef struct {
    int x, y, width, height;
} lc_patch;

/* What one thread works with. */
typedef struct {
    const lc_pass *pass;
    const lc_skeleton *skeleton;
    const lc_loops *loops;
    lc_target target;
    lc_frame *before, *after;
    void *scratch; /* 64-byte aligned; keeps its bytes from one patch to the next */
} lc_worker;

/* How a skeleton wants its work cut up. */
typedef struct {
    int width, height; /* of a patch, at most */
    size_t scratch;    /* bytes for each thread */
} lc_division;

/* The twin of one of the kernels. */
typedef struct {
    lc_division (*divide)(const lc_pass *pass);
    void (*run)(const lc_worker *worker, lc_patch patch);
} lc_cpu_skeleton;

extern const lc_cpu_skeleton lc_cpu_point, lc_cpu_pad;

/* Whole rows, or pieces of very long ones: enough pixels to be worth waking a thread for. */
lc_division lc_divide_by_rows(const lc_pass *pass);

/* Runs the last stage on n pixels from (x, y) and stores them. `core` has a plane for each channel
 * of the skeleton's result. */
void lc_finish(const lc_worker *worker, int x, int y, int n, const void *const *core);

/* False without memory. */
bool lc_cpu_run(lc_workers *workers, const lc_pass *pass);

#endif
