/* Visiting each node of a graph once. Nodes are not marked, so a walk changes nothing. */
#ifndef LC_GRAPH_WALK_H
#define LC_GRAPH_WALK_H

#include "graph/node.h"

typedef struct {
    bool stops_at_kept; /* a lazy node that has a block counts as stored: see engine/reuse.h */
    lc_list nodes;      /* newest first, so each comes before its inputs */
} lc_graph;

static inline bool lc_graph_has_pixels(const lc_graph *graph, const lc_node *node)
{
    return node->kind == LC_STORED || (graph->stops_at_kept && node->block);
}

static inline int lc_graph_input_count(const lc_graph *graph, const lc_node *node)
{
    return lc_graph_has_pixels(graph, node) ? 0 : node->input_count;
}

/* Lists the roots, which are on one device, and all the nodes under them. False if out of memory.
 * The caller frees the list either way. */
bool lc_graph_list(const lc_list *roots, lc_graph *graph);

/* The index of a node in that list. */
int lc_graph_find(const lc_graph *graph, const lc_node *node);

/* The cost of a graph with each shared input counted once. False if out of memory. */
bool lc_graph_exact_cost(const lc_node *root, lc_graph_cost *out);

/* A long graph's waist: a few lazy nodes through which all of its older part is read. In a loop
 * they are the state between two steps. Returns how many there are, or 0 if there would be more
 * than `most`, or memory has run out. */
int lc_graph_waist(const lc_node *root, lc_node **waist, int most);

#endif
