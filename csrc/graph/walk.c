/* The nodes that are waiting to be visited lie in a binary heap with the newest on top. A node is
 * older than all its readers, so by the time it reaches the top, every reader has pushed it. Its
 * duplicates therefore come off one after another, and are easy to skip. */
#include "graph/walk.h"

static uint64_t serial_at(const lc_list *nodes, int index)
{
    return ((const lc_node *)nodes->items[index])->serial;
}

static bool heap_push(lc_list *heap, const lc_node *node)
{
    if (!lc_list_add(heap, NULL))
        return false;
    int at = heap->count - 1;
    for (; at > 0 && serial_at(heap, (at - 1) / 2) < node->serial; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (void *)node;
    return true;
}

static lc_node *heap_pop(lc_list *heap)
{
    lc_node *newest = heap->items[0], *last = heap->items[--heap->count];
    int at = 0;
    for (int child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && serial_at(heap, child + 1) > serial_at(heap, child);
        if (serial_at(heap, child) <= last->serial)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return newest;
}

bool lc_graph_list(const lc_list *roots, lc_graph *graph)
{
    lc_list heap = {0}, *nodes = &graph->nodes;
    bool has_memory = true;
    for (int i = 0; has_memory && i < roots->count; i++)
        has_memory = heap_push(&heap, roots->items[i]);
    while (has_memory && heap.count > 0) {
        lc_node *node = heap_pop(&heap);
        if (nodes->count > 0 && nodes->items[nodes->count - 1] == node)
            continue;
        has_memory = lc_list_add(nodes, node);
        for (int i = 0; has_memory && i < lc_graph_input_count(graph, node); i++)
            has_memory = heap_push(&heap, node->inputs[i]);
    }
    free(heap.items);
    return has_memory;
}

int lc_graph_find(const lc_graph *graph, const lc_node *node)
{
    const lc_list *nodes = &graph->nodes;
    int first = 0, last = nodes->count - 1;
    while (first < last) {
        int middle = (first + last) / 2;
        if (serial_at(nodes, middle) > node->serial)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

bool lc_graph_exact_cost(const lc_node *root, lc_graph_cost *out)
{
    lc_graph graph = {0};
    bool listed = lc_graph_list(&LC_LIST_OF_ONE(root), &graph);
    const lc_list nodes = graph.nodes;
    *out = (lc_graph_cost){0};
    for (int i = 0; i < nodes.count; i++) {
        const lc_node *node = nodes.items[i];
        if (node->kind == LC_STORED) {
            out->buffers++;
            out->bytes += node->cost.bytes;
        } else {
            out->lazy_nodes++;
        }
    }
    free(nodes.items);
    return listed;
}

/* The index before which to cut a listed graph so that the fewest lazy nodes are read across the
 * cut. It leaves out the newest nodes, which other chains of the same loop may not share. Sets each
 * lazy node's entry in `first_reader` to 1 + the index of its newest reader, if that is near enough
 * to matter. */
static int find_narrowest(const lc_graph *graph, int *first_reader)
{
    int count = graph->nodes.count, width = 0, least = INT32_MAX, best = 0;
    for (int i = 0; i < count / 2; i++) {
        const lc_node *node = graph->nodes.items[i];
        width -= first_reader[i] != 0;
        for (int k = 0; k < lc_graph_input_count(graph, node); k++) {
            int *reader = &first_reader[lc_graph_find(graph, node->inputs[k])];
            if (*reader == 0 && node->inputs[k]->kind != LC_STORED) {
                *reader = i + 1;
                width++;
            }
        }
        if (i >= count / 8 && width < least) {
            least = width;
            best = i + 1;
        }
    }
    return best;
}

int lc_graph_waist(const lc_node *root, lc_node **waist, int most)
{
    lc_graph graph = {0};
    bool listed = lc_graph_list(&LC_LIST_OF_ONE(root), &graph);
    int *first_reader = listed ? calloc(graph.nodes.count, sizeof *first_reader) : NULL;
    int cut = first_reader ? find_narrowest(&graph, first_reader) : 0, count = 0;
    for (int i = cut; cut > 0 && i < graph.nodes.count; i++)
        if (first_reader[i] != 0 && first_reader[i] <= cut && count++ < most)
            waist[count - 1] = graph.nodes.items[i];
    free(first_reader);
    free(graph.nodes.items);
    return count <= most ? count : 0;
}
