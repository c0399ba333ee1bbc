/* Running a user's kernel, on memory with packed rows. Every `device` is a GPU. */
#ifndef LC_CUDA_USER_H
#define LC_CUDA_USER_H

#include "cuda/compile.h"
#include "graph/device.h"
#include "plan/launch.h"

/* A compiled image, a zero byte, and the symbol of one of its kernels with its zero byte. */
typedef struct {
    const char *bytes;
    size_t size;
} lc_user_code;

/* What the driver says of a kernel. */
typedef struct {
    int registers, shared, max_threads;
    int blocks_per_sm; /* of the launch, if it has a block */
} lc_user_facts;

lc_status lc_user_describe(lc_device *device, lc_user_code code, const lc_launch *launch,
                           lc_user_facts *out, lc_error *err);

typedef struct {
    lc_device *device;
    lc_user_code code;
    lc_launch launch;
    void **arguments;
    void *function; /* NULL at first; then no other kernel may be loaded while this is in use */
} lc_user_launch;

/* Starts the kernel of an lc_user_launch; an lc_timed. */
lc_status lc_user_start(void *launch, lc_error *err);

#endif
