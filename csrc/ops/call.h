/* One call of an operation: its checked arguments, and the means of making nodes.
 *
 * The call's scope owns every node that is made, so an operation counts no references and undoes
 * nothing. A function that makes a node returns NULL with the call's error set, and takes NULL
 * inputs as such a failure, so several steps need only one check at the end. */
#ifndef LC_OPS_CALL_H
#define LC_OPS_CALL_H

#include "base/file.h"
#include "engine/engine.h"
#include "graph/node.h"
#include "ops/signature.h"

typedef struct lc_arg {
    const char *name;
    int kind;       /* the one bit of `accepts` that it turned out to be; 0 if it was left out */
    lc_node *image; /* LC_IMAGE */
    double number;  /* LC_NUMBER or LC_WHOLE; else the preset */
    int whole;      /* the same as an int; the index of an LC_CHOICE; an LC_BOOLEAN's truth */
    int count;      /* entries of an LC_LIST or LC_MANY, or rows of LC_ROWS */
    int columns;    /* LC_ROWS; 1 for an LC_LIST */
    const double *values;
    const struct lc_arg *items; /* LC_MANY */
    const char *text;           /* LC_TEXT or LC_BYTES */
    size_t size;
    int index; /* where the binding has it */
} lc_arg;

/* All zero is valid and empty. */
typedef struct {
    lc_list nodes, memory;
    lc_bytes bytes; /* kept when a call is tried again, since a pipe can be read only once */
} lc_scope;

/* Releases all but the first `keep` nodes. */
void lc_scope_unwind(lc_scope *scope, int keep);
void lc_scope_clear(lc_scope *scope);

typedef struct {
    lc_engine *engine;
    lc_scope *scope;
    lc_error *err;
    const char *name;
    lc_arg arg[LC_MAX_PARAMS], opt[LC_MAX_OPTIONS];
    lc_node *results[LC_MAX_CHANNELS];
    int result_count;
    int held; /* how many of the scope's first nodes a second attempt needs: the arguments */
} lc_call;

/* Checks what the signature cannot, and builds nodes; it touches no pixels that it need not. */
typedef struct {
    lc_signature signature;
    lc_status (*build)(lc_call *call);
} lc_op;

#define lc_refuse(call, ...) lc_fail((call)->err, LC_ERR_ARGUMENT, __VA_ARGS__)

/* Channel c of a number or of a list with an entry for each channel. */
static inline double lc_channel_value(const lc_arg *arg, int c)
{
    return arg->kind == LC_LIST ? arg->values[LC_MIN(c, arg->count - 1)] : arg->number;
}

/* Refuses a list whose length is not `channels`. */
lc_status lc_check_pixel(lc_call *call, const lc_arg *arg, int channels);

/* Refuses a type with too many values for a table to have an entry for each. */
lc_status lc_check_levels(lc_call *call, lc_type type);

/* Adds a result; passes a failure on if it is NULL. */
lc_status lc_give(lc_call *call, lc_node *node);

/* Zeroed memory that lasts as long as the call. */
void *lc_scratch(lc_call *call, size_t count, size_t size);

/* The current device. */
lc_device *lc_here(lc_call *call);

/* lc_node_new, after checking the size and that the inputs are all on `device`. The node takes the
 * largest white of its inputs, if its type takes any. */
lc_node *lc_make(lc_call *call, lc_device *device, lc_kind kind, lc_shape shape,
                 lc_node *const *inputs, int input_count, size_t extra);

/* Gives an i32 or f32 node this white; u8 and u16 always have their own. */
lc_node *lc_whiten(lc_node *node, double white);

/* A stored node whose pixels the caller fills. */
lc_node *lc_blank(lc_call *call, lc_device *device, lc_shape shape);
/* Copies `pixels` into a blank node, and returns it. */
lc_node *lc_upload_into(lc_call *call, lc_node *node, const lc_pixels *pixels);
/* A stored node with a copy of `pixels`. */
lc_node *lc_upload(lc_call *call, lc_device *device, const lc_pixels *pixels);
/* The node itself if it is on `device`, else a stored copy there. */
lc_node *lc_move(lc_call *call, lc_node *node, lc_device *device);

#endif
