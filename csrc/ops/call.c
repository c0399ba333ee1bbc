#include "ops/call.h"

#include <assert.h>

#include "engine/compute.h"
#include "engine/transfer.h"

void lc_scope_unwind(lc_scope *scope, int keep)
{
    while (scope->nodes.count > keep)
        lc_release(scope->nodes.items[--scope->nodes.count]);
}

void lc_scope_clear(lc_scope *scope)
{
    lc_scope_unwind(scope, 0);
    for (int i = 0; i < scope->memory.count; i++)
        free(scope->memory.items[i]);
    free(scope->nodes.items);
    free(scope->memory.items);
    lc_bytes_clear(&scope->bytes);
    *scope = (lc_scope){0};
}

lc_status lc_check_pixel(lc_call *call, const lc_arg *arg, int channels)
{
    if (arg->kind != LC_LIST || arg->count == channels)
        return LC_OK;
    return lc_refuse(call,
                     "%s is a list of %d, and the image has %d channel%s: give one number, or one "
                     "for each channel",
                     arg->name, arg->count, channels, channels == 1 ? "" : "s");
}

lc_status lc_check_levels(lc_call *call, lc_type type)
{
    if (type == LC_U8 || type == LC_U16)
        return LC_OK;
    return lc_refuse(call, "the image is %s, and must be u8 or u16: cast or convert it first",
                     lc_type_names[type]);
}

lc_status lc_give(lc_call *call, lc_node *node)
{
    if (!node)
        return call->err->status;
    assert(call->result_count < LC_COUNT(call->results));
    call->results[call->result_count++] = node;
    return LC_OK;
}

static void *no_memory(lc_call *call)
{
    (void)lc_fail_memory(call->err);
    return NULL;
}

void *lc_scratch(lc_call *call, size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory && lc_list_add(&call->scope->memory, memory))
        return memory;
    free(memory);
    return no_memory(call);
}

lc_device *lc_here(lc_call *call)
{
    lc_device *device;
    return lc_engine_current(call->engine, &device, call->err) == LC_OK ? device : NULL;
}

lc_node *lc_whiten(lc_node *node, double white)
{
    if (node && (node->shape.type == LC_I32 || node->shape.type == LC_F32))
        node->white = white;
    return node;
}

static lc_status check_node(lc_call *call, const lc_device *device, lc_shape shape,
                            lc_node *const *inputs, int input_count)
{
    for (int i = 0; i < input_count; i++) {
        if (!inputs[i])
            return call->err->status;
        if (inputs[i]->device != device)
            return lc_refuse(call,
                             "one image is on %s and another on %s: move one with :to(\"%s\")",
                             device->id, inputs[i]->device->id, device->id);
    }
    if (shape.width > LC_MAX_SIDE || shape.height > LC_MAX_SIDE)
        return lc_refuse(call, "the result would be %dx%d, and a side is at most %d", shape.width,
                         shape.height, LC_MAX_SIDE);
    return LC_OK;
}

lc_node *lc_make(lc_call *call, lc_device *device, lc_kind kind, lc_shape shape,
                 lc_node *const *inputs, int input_count, size_t extra)
{
    if (!device || check_node(call, device, shape, inputs, input_count) != LC_OK)
        return NULL;
    lc_node *node = lc_node_new(device, kind, shape, inputs, input_count, extra);
    if (!node || !lc_list_add(&call->scope->nodes, node)) {
        lc_release(node);
        return no_memory(call);
    }
    node->op = call->name;
    node->call = call->engine->calls;
    double white = 0;
    for (int i = 0; i < input_count; i++)
        white = LC_MAX(white, inputs[i]->white);
    return input_count > 0 ? lc_whiten(node, white) : node;
}

lc_node *lc_blank(lc_call *call, lc_device *device, lc_shape shape)
{
    lc_node *node = lc_make(call, device, LC_STORED, shape, NULL, 0, 0);
    return node && lc_node_allocate(node, call->err) == LC_OK ? node : NULL;
}

lc_node *lc_upload_into(lc_call *call, lc_node *node, const lc_pixels *pixels)
{
    return node && node->device->backend->upload(node->device, pixels, node->block->address,
                                                 lc_pitch(node->shape), call->err) == LC_OK
               ? node
               : NULL;
}

lc_node *lc_upload(lc_call *call, lc_device *device, const lc_pixels *pixels)
{
    return lc_upload_into(call, lc_blank(call, device, pixels->shape), pixels);
}

static lc_node *move_to_host(lc_call *call, lc_node *node)
{
    lc_node *copy = lc_blank(call, call->engine->cpu, node->shape);
    if (!copy)
        return NULL;
    lc_pixels pixels = lc_node_pixels(copy);
    return lc_download(call->engine, node, &pixels, call->err) == LC_OK ? copy : NULL;
}

lc_node *lc_move(lc_call *call, lc_node *node, lc_device *device)
{
    if (!node || !device || node->device == device)
        return device ? node : NULL;
    lc_node *host = node->device->is_host ? node : move_to_host(call, node);
    if (!host || lc_compute(call->engine, host, NULL, call->err) != LC_OK)
        return NULL;
    lc_pixels pixels = lc_node_pixels(host);
    return lc_whiten(device->is_host ? host : lc_upload(call, device, &pixels), node->white);
}
