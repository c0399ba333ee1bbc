#include "engine/reuse.h"

#include "base/hash.h"
#include "lower/alias.h"
#include "lower/geometry.h"

/* Work is measured in the bytes that memory could move in the same time. Keeping a node changes the
 * kernels around it, so it waits until it would have saved enough to be worth their compiles. */
#define WORTH_KEEPING (64.0 * (1 << 20))
#define LAUNCH_BYTES (1.0 * (1 << 20))
enum { INSTRUCTIONS_PER_BYTE = 16, SLOW_INSTRUCTIONS = 24, LEAST_REUSES = 2 };

/* A node is not kept if all pixels would then take more than this share of the memory. A state's is
 * larger, since its chain holds frames that may take a quarter already. */
#define MEMORY_SHARE 0.25
#define MEMORY_SHARE_OF_STATES 0.75

/* The most times that a graph is gone over in search of states. */
enum { MAX_SEARCHES = 128 };

/* A plan that reuses more nodes keeps none: reading them all would break up its passes. */
enum { MAX_REUSED = 8 };

/* A chain with an `at` may grow far longer than others before it is computed early, in case it is
 * one window. A state's is not, so it is ended at about the usual length. */
enum { MAX_CHAIN_OF_WINDOWS = 1024 };

/* What is worked out about one node of the graph. */
typedef struct {
    bool is_result;  /* it was asked for, or is to be kept */
    bool is_whole;   /* some reader needs more than a crop of it */
    bool is_reused;  /* by this plan */
    bool is_next;    /* it has just been found to be the next state */
    bool is_beneath; /* the node that is being costed */
    bool may_change; /* it reads borrowed memory */
    uint64_t path;   /* a hash of all that leads to it from the node last searched from; else 0 */
} note;

typedef struct {
    const lc_graph *graph;
    note *notes;
    lc_list *results;
    int searches, reused_count;
    int longest_chain; /* of the kept states that the plan reads */
    bool has_new_state;
    size_t bytes_added; /* by the nodes that have been chosen */
} survey;

static lc_node *node_at(const survey *s, int index)
{
    return s->graph->nodes.items[index];
}

static note *note_of(const survey *s, const lc_node *node)
{
    return &s->notes[lc_graph_find(s->graph, node)];
}

static bool was_computed_and_dropped(lc_node *node)
{
    return node->history.was_computed && !lc_pixel_owner(node)->block;
}

static void find_borrowed(survey *s)
{
    for (int i = s->graph->nodes.count - 1; i >= 0; i--) {
        const lc_node *node = node_at(s, i);
        s->notes[i].may_change = node->borrowed != NULL;
        for (int k = 0; k < lc_graph_input_count(s->graph, node); k++)
            s->notes[i].may_change |= note_of(s, node->inputs[k])->may_change;
    }
}

static void find_reuse(survey *s)
{
    for (int i = 0; i < s->results->count; i++) {
        note *result = note_of(s, s->results->items[i]);
        result->is_result = result->is_whole = true;
    }
    for (int i = 0; i < s->graph->nodes.count; i++) {
        const lc_node *node = node_at(s, i);
        s->reused_count += s->notes[i].is_reused;
        bool crops = node->kind == LC_VIEW && lc_map_is_crop(node->map);
        for (int k = 0; k < lc_graph_input_count(s->graph, node); k++) {
            note *input = note_of(s, node->inputs[k]);
            input->is_whole |= s->notes[i].is_whole && !crops;
            input->is_reused |=
                !node->history.was_computed && was_computed_and_dropped(node->inputs[k]);
        }
    }
}

/* Makes a node one of the results, if it may be and there is room. */
static void keep(survey *s, lc_node *node, double share)
{
    node = lc_pixel_owner(node);
    note *own = note_of(s, node);
    const lc_device *device = node->device;
    size_t added = s->bytes_added + lc_padded_size(node->shape);
    double room = share * (double)LC_MIN(device->counters->memory_limit, device->memory);
    if (node->block || own->is_result || own->may_change ||
        (double)(device->counters->bytes_live + added) > room)
        return;
    own->is_result = lc_list_add(s->results, node);
    s->bytes_added = added;
}

static void drop(lc_node *node)
{
    lc_pool_give(node->block);
    node->block = NULL;
    node->history.reuses = 0;
}

/* States. */

/* Sets every note's `path`, from the node at `start`. Whatever does not depend on that node is left
 * out, so it does not matter how each frame comes to be. False if the searches are used up. */
static bool search_from(survey *s, int start)
{
    if (s->searches++ >= MAX_SEARCHES)
        return false;
    for (int i = s->graph->nodes.count - 1; i >= 0; i--) {
        const lc_node *node = node_at(s, i);
        uint64_t path = i == start;
        for (int k = 0; i < start && k < lc_graph_input_count(s->graph, node); k++) {
            uint64_t link[] = {note_of(s, node->inputs[k])->path, (uint64_t)k, (uintptr_t)node->op};
            if (link[0])
                path = lc_hash_bytes(path, link, sizeof link) | 1;
        }
        s->notes[i].path = path;
    }
    return true;
}

static bool are_alike(const lc_node *a, const lc_node *b)
{
    return a->op == b->op && memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

/* A state that only crops read is kept only if it holds on to more than its own size: then it takes
 * in whole images, and would soon be computed whole anyway. */
static void keep_state(survey *s, int index)
{
    lc_node *node = node_at(s, index);
    if (s->notes[index].is_whole ||
        (node->cost.buffers > 1 && node->cost.bytes > (double)lc_padded_size(node->shape))) {
        lc_history *history = &lc_pixel_owner(node)->history;
        history->is_state = true;
        history->chain_length = s->longest_chain + s->graph->nodes.count;
        s->has_new_state = true;
        keep(s, node, MEMORY_SHARE_OF_STATES);
    }
}

static bool is_kept_state(const lc_node *node)
{
    return node->history.is_state && node->block && node->kind != LC_STORED;
}

static void end_long_chains(survey *s)
{
    for (int i = 0; i < s->graph->nodes.count; i++) {
        lc_node *node = node_at(s, i);
        if (!is_kept_state(node) || !node->cost.has_shift)
            continue;
        if (node->history.chain_length > MAX_CHAIN_OF_WINDOWS)
            lc_node_store(node, node->block);
        else
            s->longest_chain = LC_MAX(s->longest_chain, node->history.chain_length);
    }
}

/* Drops the states behind those that the plan reads, unless it reads them too. */
static void drop_old_states(const survey *s)
{
    lc_list inputs = {0};
    lc_graph behind = {.stops_at_kept = true};
    for (int i = 0; i < s->graph->nodes.count; i++) {
        const lc_node *node = node_at(s, i);
        for (int k = 0; is_kept_state(node) && k < node->input_count; k++)
            lc_list_add(&inputs, node->inputs[k]);
    }
    lc_graph_list(&inputs, &behind);
    for (int i = 0; i < behind.nodes.count; i++) {
        lc_node *node = behind.nodes.items[i];
        if (is_kept_state(node) && node_at(s, lc_graph_find(s->graph, node)) != node)
            drop(node);
    }
    free(behind.nodes.items);
    free(inputs.items);
}

/* Looks for the node that is one `step` on from the one at `index`, and makes it the state. */
static bool pass_state_on(survey *s, int index, uint64_t step)
{
    lc_node *node = node_at(s, index);
    if (!search_from(s, index))
        return false;
    for (int i = index - 1; i >= 0; i--) {
        lc_node *next = node_at(s, i);
        if (s->notes[i].path == step && are_alike(next, node) && !s->notes[i].is_next) {
            s->notes[i].is_next = true;
            node->history.step = 0;
            next->history.step = step;
            next->history.is_held = true;
            keep_state(s, i);
            return true;
        }
    }
    return false;
}

/* Tries each held node under a reused one as the state before it. If none predicts a node of this
 * graph, the nearest may still predict one of the next. Steps that differ from one frame to the
 * next cannot be predicted, so the third lazy state in a row is kept itself. */
static void learn_step(survey *s, int index)
{
    lc_node *node = node_at(s, index);
    bool has_next = false;
    if (s->searches++ >= MAX_SEARCHES)
        return;
    node->history.step = 0;
    for (int i = index + 1; !has_next && i < s->graph->nodes.count; i++) {
        lc_node *earlier = node_at(s, i);
        if (!earlier->history.is_held || !are_alike(earlier, node) || !search_from(s, i) ||
            !s->notes[index].path)
            continue;
        uint64_t step = s->notes[index].path;
        if (!node->history.step) {
            node->history.step = step;
            node->history.lazy_states =
                lc_pixel_owner(earlier)->block ? 0 : LC_MIN(earlier->history.lazy_states + 1, 2);
        }
        has_next = pass_state_on(s, index, step);
    }
    if (node->history.lazy_states == 2)
        keep_state(s, index);
}

/* Other nodes. */

static double work_of(const lc_node *node)
{
    bool is_shift = node->kind == LC_TRANSFORM && node->transform == &lc_transform_shift;
    if (lc_is_lazy_alias(node) || node->kind == LC_VIEW || is_shift)
        return 0;
    if (node->kind != LC_POINT)
        return LAUNCH_BYTES + 2.0 * (double)lc_packed_size(node->shape);
    double instructions = 0;
    for (int i = 0; i < node->expr.count; i++) {
        lc_opcode opcode = node->expr.code[i].opcode;
        instructions += lc_is_slow(opcode) ? SLOW_INSTRUCTIONS : lc_opcodes[opcode].arity > 0;
    }
    return instructions / INSTRUCTIONS_PER_BYTE * node->shape.width * node->shape.height;
}

/* How much more it costs to compute the node at `index` than to read it. No image under the node
 * counts for more pixels than the node has, since a crop may need no more. */
static double waste_of(const survey *s, int index)
{
    lc_shape shape = node_at(s, index)->shape;
    double work = 0, pixels = (double)shape.width * shape.height;
    for (int i = index; i < s->graph->nodes.count; i++)
        s->notes[i].is_beneath = i == index;
    for (int i = index; i < s->graph->nodes.count; i++) {
        const lc_node *node = node_at(s, i);
        if (!s->notes[i].is_beneath)
            continue;
        double share = pixels / node->shape.width / node->shape.height;
        work += (s->notes[i].is_whole ? 1 : LC_MIN(share, 1)) *
                (node->block ? (double)lc_packed_size(node->shape) : work_of(node));
        for (int k = 0; k < lc_graph_input_count(s->graph, node); k++)
            note_of(s, node->inputs[k])->is_beneath = true;
    }
    /* The margin leaves out cheap work on one image, which fuses with its reader for nothing. */
    double size = (double)lc_packed_size(shape);
    return work > 2 * size ? work - size : 0;
}

static bool is_worth_keeping(survey *s, int index)
{
    lc_node *node = node_at(s, index);
    if (!s->notes[index].is_whole || s->reused_count > MAX_REUSED)
        return false;
    node->history.reuses = LC_MIN(node->history.reuses + 1, LEAST_REUSES);
    node->history.waste += (float)waste_of(s, index);
    return node->history.reuses == LEAST_REUSES && node->history.waste >= WORTH_KEEPING;
}

/* Oldest first, so that of two states that feed each other, both are seen to be held. */
static void choose(survey *s)
{
    for (int i = s->graph->nodes.count - 1; i >= 0; i--) {
        lc_node *node = node_at(s, i);
        lc_history *history = &node->history;
        bool has_next =
            s->notes[i].is_next || (history->step && pass_state_on(s, i, history->step));
        if (!s->notes[i].is_reused)
            continue;
        history->is_held = true;
        if (!has_next)
            learn_step(s, i);
        if (is_worth_keeping(s, i))
            keep(s, node, MEMORY_SHARE);
    }
    if (s->has_new_state)
        drop_old_states(s);
}

void lc_note_reuse(const lc_graph *graph, lc_list *results)
{
    lc_node *const *nodes = (lc_node *const *)graph->nodes.items;
    bool has_history = false;
    for (int i = 0; i < graph->nodes.count; i++)
        has_history |= nodes[i]->history.step || was_computed_and_dropped(nodes[i]);
    survey s = {graph, has_history ? calloc(graph->nodes.count, sizeof(note)) : NULL, results};
    if (s.notes) {
        end_long_chains(&s);
        find_borrowed(&s);
        find_reuse(&s);
        choose(&s);
        free(s.notes);
    }
    for (int i = 0; i < graph->nodes.count; i++)
        nodes[i]->history.was_computed = true;
}

void lc_drop_kept(lc_device *device)
{
    for (lc_node *node = device->nodes; node; node = node->older)
        if (node->kind != LC_STORED && node->block)
            drop(node);
}
