/* An image: an immutable, reference-counted node of a graph that lies on one device. A lazy node
 * holds its inputs and a recipe; a computed one holds pixels and nothing else. Nothing here
 * recurses, so a graph may be any depth. */
#ifndef LC_GRAPH_NODE_H
#define LC_GRAPH_NODE_H

#include "base/list.h"
#include "expr/expr.h"
#include "graph/device.h"
#include "skeletons.h"

typedef enum {
    LC_STORED,   /* has its pixels, and no recipe */
    LC_POINT,    /* `expr` over inputs of its own size, and over tables */
    LC_VIEW,     /* its one input through `map` */
    LC_ASSEMBLY, /* its inputs side by side or interleaved, as `layout` says */
    LC_SKELETON, /* `skeleton` over its first input; the others are tables */
} lc_kind;

typedef enum { LC_ACROSS, LC_DOWN, LC_ALTERNATE_COLUMNS, LC_ALTERNATE_ROWS } lc_layout;

/* What a lazy node keeps alive. */
typedef struct {
    double steps, buffers, bytes;
} lc_weight;

/* Memory that is someone else's, and may change between one read and the next. */
typedef struct lc_loan {
    lc_block block; /* only its address */
    size_t pitch;
    void *stream;   /* the lender's on a GPU, in whose order reads are made; or NULL */
    lc_block *copy; /* on a GPU, what the passes of the running plan read instead */
    void (*release)(struct lc_loan *loan); /* or NULL; called once nothing will read the memory */
    void (*callback)(void *user);          /* these two are for `release` */
    void *user;
} lc_loan;

typedef struct lc_node lc_node;

struct lc_node {
    int refs;
    lc_kind kind;
    lc_device *device;
    lc_node *older, **link; /* in the device's list: the next node, and what points to this one */
    lc_shape shape;
    double white;
    const char *op;  /* the operation that made it */
    uint64_t call;   /* the same for all the nodes that one call made */
    uint64_t serial; /* greater than that of each of its inputs */

    /* Rows lc_pitch apart. A lazy node has a block only while a plan is using it. */
    lc_block *block;
    lc_loan *loan;       /* of a stored node: its block and pitch are the lender's */
    uint64_t busy_until; /* the stamp of the last work that filled its block or read its loan */
    lc_block *mirror;    /* a packed copy on the host, for reading single pixels */
    size_t pixel_reads;  /* made without one */

    int input_count, table_count; /* tables are the last inputs: images that are read by index */
    lc_node **inputs;
    union {
        lc_expr expr;
        lc_map map;
        lc_layout layout;
        const lc_skeleton *skeleton;
    };
    /* LC_POINT: the end of an operation on a skeleton. Where the two cannot be in one pass, it is
     * this node that is stored, not the skeleton's wider floats. */
    bool clings;
    /* LC_SKELETON: a later node, which holds this one, and part of which this one's pass fills. */
    lc_node *side;
    lc_weight weight; /* an upper bound: it counts a shared input once for each path to it */

    /* Scratch, for whoever walked the graph last. */
    uint64_t visit;
    int readers;
    bool wanted;
    int last_pass;
    size_t bytes_read;
    lc_node *next;
};

/* A node with one reference, which takes its own to each input; NULL without memory. The caller
 * fills in the recipe, and may keep `extra` bytes for it at lc_node_extra. */
lc_node *lc_node_new(lc_device *device, lc_kind kind, lc_shape shape, lc_node *const *inputs,
                     int input_count, size_t extra);
void *lc_node_extra(const lc_node *node);

static inline lc_node *lc_retain(lc_node *node)
{
    node->refs++;
    return node;
}

/* NULL is harmless. */
void lc_release(lc_node *node);

/* Frees every node of a device, whoever still refers to it. */
void lc_release_all(lc_device *device);

/* Rows are padded for 16-byte access, and long ones to start on a cache line. */
static inline size_t lc_pitch(lc_shape shape)
{
    size_t size = lc_row_size(shape), unit = size < 1024 ? 16 : 128;
    return LC_ROUND_UP(size, unit);
}

static inline size_t lc_padded_size(lc_shape shape)
{
    return lc_pitch(shape) * shape.height;
}

static inline size_t lc_node_pitch(const lc_node *node)
{
    return node->loan ? node->loan->pitch : lc_pitch(node->shape);
}

lc_status lc_node_allocate(lc_node *node, lc_error *err);

/* Makes a node whose block is filled a stored one, and lets go of its inputs. */
void lc_node_settle(lc_node *node);

/* The pixels of a node that has a block. Only the host's can be read through `data`. */
lc_pixels lc_node_pixels(const lc_node *node);

/* Lists `root`, which is lazy, and the lazy nodes under it, and counts the `readers` of each.
 * Replaces root's weight with the exact one. False without memory; the caller frees the list. */
bool lc_graph_walk(lc_node *root, lc_list *lazy);

#endif
