/* A pool of threads for one caller at a time. They start when first needed. */
#ifndef LC_BASE_WORKERS_H
#define LC_BASE_WORKERS_H

#include <stddef.h>

#define LC_MAX_THREADS 256

typedef struct lc_workers lc_workers;

/* `worker` is below lc_workers_count, and no two tasks have the same one at once. */
typedef void lc_task(void *context, size_t task, int worker);

/* A pool of `count` threads, the caller's among them; NULL without memory. */
lc_workers *lc_workers_new(int count);
void lc_workers_free(lc_workers *workers);

int lc_workers_count(const lc_workers *workers);
void lc_workers_resize(lc_workers *workers, int count);

/* Runs tasks 0 to count - 1 and returns when all are done. They see the default floating-point
 * environment, whatever the host has set. If the system refuses threads, fewer do the work. */
void lc_workers_run(lc_workers *workers, size_t count, lc_task *task, void *context);

#endif
