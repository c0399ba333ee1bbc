#include "graph/node.h"

static lc_weight stored_weight(const lc_node *node)
{
    return (lc_weight){.buffers = 1, .bytes = (double)lc_padded_size(node->shape)};
}

static void add_weight(lc_weight *sum, lc_weight part)
{
    sum->steps += part.steps;
    sum->buffers += part.buffers;
    sum->bytes += part.bytes;
}

static void enlist(lc_node *node)
{
    node->link = &node->device->nodes;
    if ((node->older = *node->link))
        node->older->link = &node->older;
    *node->link = node;
}

static void delist(const lc_node *node)
{
    if ((*node->link = node->older))
        node->older->link = node->link;
}

lc_node *lc_node_new(lc_device *device, lc_kind kind, lc_shape shape, lc_node *const *inputs,
                     int input_count, size_t extra)
{
    lc_node *node = malloc(sizeof *node);
    lc_node **recipe = malloc(input_count * sizeof(void *) + extra + 1);
    if (!node || !recipe) {
        free(node);
        free(recipe);
        return NULL;
    }
    *node = (lc_node){.refs = 1,
                      .kind = kind,
                      .device = device,
                      .shape = shape,
                      .white = lc_type_white(shape.type),
                      .serial = ++device->clock,
                      .input_count = input_count,
                      .inputs = recipe};
    node->busy_until = node->serial;
    enlist(node);
    node->weight = kind == LC_STORED ? stored_weight(node) : (lc_weight){.steps = 1};
    for (int i = 0; i < input_count; i++) {
        node->inputs[i] = lc_retain(inputs[i]);
        add_weight(&node->weight, inputs[i]->weight);
    }
    return node;
}

void *lc_node_extra(const lc_node *node)
{
    return node->inputs + node->input_count;
}

/* Frees a node's recipe. Inputs that lose their last reference go on the list `dead`. */
static lc_node *drop_inputs(lc_node *node, lc_node *dead)
{
    for (int i = 0; i < node->input_count; i++) {
        if (--node->inputs[i]->refs == 0) {
            node->inputs[i]->next = dead;
            dead = node->inputs[i];
        }
    }
    free(node->inputs);
    node->inputs = NULL;
    node->input_count = node->table_count = 0;
    return dead;
}

/* A lender who is not told, and whose stream follows our reads, needs no wait. Nor can anything be
 * reading on a device that fails to wait. */
static void end_loan(lc_node *node)
{
    lc_loan *loan = node->loan;
    lc_error ignored;
    if (node->busy_until > node->device->finished && (loan->release || !loan->stream))
        lc_device_wait(node->device, &ignored);
    if (loan->release)
        loan->release(loan);
    free(loan);
}

static void bury(lc_node *dead)
{
    while (dead) {
        lc_node *node = dead;
        dead = drop_inputs(node, node->next);
        if (node->loan)
            end_loan(node);
        else
            lc_pool_give(node->block);
        lc_pool_give(node->mirror);
        delist(node);
        free(node);
    }
}

void lc_release(lc_node *node)
{
    if (node && --node->refs == 0) {
        node->next = NULL;
        bury(node);
    }
}

/* The newest node is no other's input. */
void lc_release_all(lc_device *device)
{
    while (device->nodes) {
        device->nodes->refs = 1; /* NOLINT(*.Malloc): a node leaves the list as it is freed */
        lc_release(device->nodes);
    }
}

lc_status lc_node_allocate(lc_node *node, lc_error *err)
{
    return lc_pool_take(node->device, lc_padded_size(node->shape), &node->block, err);
}

void lc_node_settle(lc_node *node)
{
    node->kind = LC_STORED;
    node->busy_until = ++node->device->clock;
    node->weight = stored_weight(node);
    bury(drop_inputs(node, NULL));
}

lc_pixels lc_node_pixels(const lc_node *node)
{
    return (lc_pixels){node->shape, (uint8_t *)node->block->address, lc_node_pitch(node)};
}

static void begin_visit(lc_node *node, uint64_t visit)
{
    node->visit = visit;
    node->readers = 0;
    node->wanted = false;
    node->bytes_read = 0;
}

bool lc_graph_walk(lc_node *root, lc_list *lazy)
{
    uint64_t visit = ++root->device->clock;
    lc_weight weight = {0};
    begin_visit(root, visit);
    if (!lc_list_add(lazy, root))
        return false;
    for (int i = 0; i < lazy->count; i++) {
        const lc_node *node = lazy->items[i];
        for (int k = 0; k < node->input_count; k++) {
            lc_node *input = node->inputs[k];
            if (input->visit != visit) {
                begin_visit(input, visit);
                if (input->kind == LC_STORED)
                    add_weight(&weight, input->weight);
                else if (!lc_list_add(lazy, input))
                    return false;
            }
            input->readers++;
        }
    }
    weight.steps = lazy->count;
    root->weight = weight;
    return true;
}
