#include "allocations.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIVE = 1 << 14, FRAMES = 12 };

_Thread_local bool allocations_ignored;
static atomic_bool watching;
static atomic_long countdown, to_fail, failures;
static int live_count;

void allocations_fail(long nth, long count)
{
    backtrace(&(void *){NULL}, 1); /* its first call loads a library */
    countdown = nth;
    to_fail = count;
    failures = 0;
    watching = true;
}

long allocations_heal(void)
{
    to_fail = 0;
    return failures;
}

long allocations_leaked(void)
{
    long count = live_count;
    watching = false;
    live_count = 0;
    return count;
}

#ifndef __SANITIZE_THREAD__

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live[MAX_LIVE];

static bool is_among(const char *path, const char *const *names)
{
    while (*names && !strstr(path, *names))
        names++;
    return *names != NULL;
}

/* The first caller outside this program and the C library decides. */
static bool is_ours(void)
{
    static const char *const passed[] = {"/libc.so", "/libasan", NULL};
    static const char *const ours[] = {"/core.so", "/libjpeg", "/libpng",     "/libz",
                                       "/libgif",  "/libwebp", "/libdeflate", NULL};
    void *frames[FRAMES];
    Dl_info self, caller;
    dladdr(&lock, &self);
    for (int i = 0, count = backtrace(frames, FRAMES); i < count; i++) {
        if (!dladdr(frames[i], &caller))
            return false;
        if (caller.dli_fbase != self.dli_fbase && !is_among(caller.dli_fname, passed))
            return is_among(caller.dli_fname, ours);
    }
    return false;
}

typedef enum { PASS, WATCH, FAIL } verdict;

static verdict judge(void)
{
    if (!watching || allocations_ignored)
        return PASS;
    allocations_ignored = true;
    bool counts = is_ours();
    allocations_ignored = false;
    if (!counts)
        return PASS;
    if (--countdown > 0 || --to_fail < 0)
        return WATCH;
    failures++;
    errno = ENOMEM;
    return FAIL;
}

static void *note(verdict how, void *block)
{
    if (how != WATCH || !block)
        return block;
    pthread_mutex_lock(&lock);
    if (live_count == MAX_LIVE)
        abort();
    live[live_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

static void forget(const void *block)
{
    if (!watching || allocations_ignored)
        return;
    pthread_mutex_lock(&lock);
    for (int i = live_count - 1; i >= 0; i--)
        if (live[i] == block)
            live[i] = live[--live_count];
    pthread_mutex_unlock(&lock);
}

/* Declares `next`, the function that this one hides. */
#define NEXT(name)                                                                                 \
    static __typeof__(name) *next;                                                                 \
    if (!next)                                                                                     \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    NEXT(malloc);
    verdict how = judge();
    return how == FAIL ? NULL : note(how, next(size));
}

void *calloc(size_t count, size_t size)
{
    NEXT(calloc);
    verdict how = judge();
    return how == FAIL ? NULL : note(how, next(count, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    NEXT(aligned_alloc);
    verdict how = judge();
    return how == FAIL ? NULL : note(how, next(alignment, size));
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    NEXT(posix_memalign);
    verdict how = judge();
    int cause = how == FAIL ? ENOMEM : next(block, alignment, size);
    if (!cause)
        note(how, *block);
    return cause;
}

void *realloc(void *block, size_t size)
{
    NEXT(realloc);
    verdict how = judge();
    if (how == FAIL)
        return NULL;
    forget(block);
    return note(how, next(block, size));
}

void *reallocarray(void *block, size_t count, size_t size)
{
    return realloc(block, count * size);
}

void free(void *block)
{
    static void (*next)(void *);
    static bool finding; /* dlsym frees the message of its last failure, which is then lost */
    if (!next && !finding) {
        finding = true;
        *(void **)&next = dlsym(RTLD_NEXT, "free");
    }
    if (!block || !next)
        return;
    forget(block);
    next(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
