#include "base/workers.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/process.h"
#include "base/shape.h"

struct lc_workers {
    int count, started;
    unsigned forks;
    pthread_t threads[LC_MAX_THREADS];

    pthread_mutex_t lock;
    pthread_cond_t wake, done;
    int seats;  /* threads that may still join the job; a thread's seat is its worker number */
    int busy;   /* threads inside the job */
    bool leave; /* the pool is stopping */

    lc_task *task;
    void *context;
    size_t tasks;
    atomic_size_t next;
};

static void drain(lc_workers *workers, int worker)
{
    for (size_t task; (task = atomic_fetch_add(&workers->next, 1)) < workers->tasks;)
        workers->task(workers->context, task, worker);
}

static void *serve(void *pool)
{
    lc_workers *workers = pool;
    pthread_mutex_lock(&workers->lock);
    while (!workers->leave) {
        if (workers->seats == 0) {
            pthread_cond_wait(&workers->wake, &workers->lock);
            continue;
        }
        int seat = workers->seats--;
        workers->busy++;
        pthread_mutex_unlock(&workers->lock);
        drain(workers, seat);
        pthread_mutex_lock(&workers->lock);
        if (--workers->busy == 0)
            pthread_cond_signal(&workers->done);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* Makes a pool with no threads. After a fork that is all there is left of one. */
static void reset(lc_workers *workers, int count)
{
    *workers = (lc_workers){.count = LC_MIN(count, LC_MAX_THREADS),
                            .forks = lc_fork_count(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .wake = PTHREAD_COND_INITIALIZER,
                            .done = PTHREAD_COND_INITIALIZER};
}

lc_workers *lc_workers_new(int count)
{
    lc_workers *workers = malloc(sizeof *workers);
    if (workers)
        reset(workers, count);
    return workers;
}

void lc_workers_resize(lc_workers *workers, int count)
{
    if (workers->forks == lc_fork_count()) {
        pthread_mutex_lock(&workers->lock);
        workers->leave = true;
        pthread_cond_broadcast(&workers->wake);
        pthread_mutex_unlock(&workers->lock);
        for (int i = 0; i < workers->started; i++)
            pthread_join(workers->threads[i], NULL);
    }
    reset(workers, count);
}

void lc_workers_free(lc_workers *workers)
{
    if (workers)
        lc_workers_resize(workers, 1);
    free(workers);
}

int lc_workers_count(const lc_workers *workers)
{
    return workers->count;
}

static void share(lc_workers *workers, int helpers)
{
    if (workers->started < helpers)
        workers->started += lc_start_threads(workers->threads + workers->started,
                                             helpers - workers->started, serve, workers);
    pthread_mutex_lock(&workers->lock);
    workers->seats = helpers;
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);

    drain(workers, 0);

    pthread_mutex_lock(&workers->lock);
    workers->seats = 0;
    while (workers->busy > 0)
        pthread_cond_wait(&workers->done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void lc_workers_run(lc_workers *workers, size_t count, lc_task *task, void *context)
{
    if (workers->forks != lc_fork_count())
        reset(workers, workers->count);
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);

    workers->task = task;
    workers->context = context;
    workers->tasks = count;
    atomic_store(&workers->next, 0);
    int threads = (int)LC_MIN(count, (size_t)workers->count);
    if (threads > 1)
        share(workers, threads - 1);
    else
        drain(workers, 0);
    fesetenv(&callers);
}
