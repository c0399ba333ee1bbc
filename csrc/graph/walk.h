/* Visiting each node of a graph once. Nodes are not marked, so a walk changes nothing. */
#ifndef LC_GRAPH_WALK_H
#define LC_GRAPH_WALK_H

#include "graph/node.h"

/* Lists `root` and all the nodes under it, newest first, so each comes before its inputs. False if
 * out of memory. The caller frees the list either way. */
bool lc_graph_list(const lc_node *root, lc_list *nodes);

/* The index of a node in such a list. */
int lc_graph_find(const lc_list *nodes, const lc_node *node);

/* The cost of a graph with each shared input counted once. False if out of memory. */
bool lc_graph_exact_cost(const lc_node *root, lc_graph_cost *out);

#endif
