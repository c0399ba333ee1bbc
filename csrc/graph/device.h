/* A place where pixels live and passes run, and the table of functions that makes a back end. */
#ifndef LC_GRAPH_DEVICE_H
#define LC_GRAPH_DEVICE_H

#include <stdbool.h>

#include "base/error.h"
#include "base/shape.h"
#include "graph/pool.h"

struct lc_node;
struct lc_pass;
struct lc_launch;

/* How many moments a back end can mark for timing. */
#define LC_MARKS 16

/* Work is done in the order given. Only `download`, `wait` and `between` need wait for it. */
typedef struct {
    /* The address is a multiple of 64. Running out is LC_ERR_MEMORY. */
    lc_status (*allocate)(lc_device *device, size_t size, uintptr_t *address, lc_error *err);
    void (*release)(lc_device *device, uintptr_t address, size_t size);

    /* `from` may be reused as soon as this returns. */
    lc_status (*upload)(lc_device *device, const lc_pixels *from, uintptr_t address, size_t pitch,
                        lc_error *err);
    lc_status (*download)(lc_device *device, uintptr_t address, size_t pitch, const lc_pixels *into,
                          lc_error *err);
    lc_status (*copy)(lc_device *device, uintptr_t to, uintptr_t from, size_t size, lc_error *err);

    /* Every node that the pass loads or stores has its pixels' memory. */
    lc_status (*run)(lc_device *device, const struct lc_pass *pass, const struct lc_launch *launch,
                     lc_error *err);
    lc_status (*wait)(lc_device *device, lc_error *err);

    /* Notes when the work given so far ends; and the milliseconds from one note to the next. */
    lc_status (*mark)(lc_device *device, int mark, lc_error *err);
    lc_status (*between)(lc_device *device, int mark, double *ms, lc_error *err);

    /* Frees the device, which has no blocks left. */
    void (*close)(lc_device *device);
} lc_backend;

/* Shared by all the devices of one Lua state. */
typedef struct {
    uint64_t passes, compiles;
    size_t bytes_live, bytes_peak;
    size_t memory_limit; /* on bytes_live; SIZE_MAX for none */
} lc_counters;

struct lc_device {
    const lc_backend *backend;
    lc_counters *counters;
    char id[24], name[256];
    size_t memory;
    bool is_host; /* its addresses are pointers */
    lc_pool pool;
    struct lc_node *nodes; /* all that are alive, newest first */
    uint64_t clock;        /* stamps this device's nodes and walks */
    uint64_t finished;     /* the work that was given up to this stamp is known to be done */
    double copy_gbps;      /* 0 until measured */
};

static inline lc_status lc_device_wait(lc_device *device, lc_error *err)
{
    LC_TRY(device->backend->wait(device, err));
    device->finished = device->clock;
    return LC_OK;
}

#endif
