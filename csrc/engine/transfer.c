#include "engine/transfer.h"

#include "engine/compute.h"

/* Fetching one pixel from a card takes about as long as fetching this many bytes more. */
#define ROUND_TRIP_BYTES ((size_t)128 << 10)

lc_status lc_download(lc_engine *engine, lc_node *node, const lc_pixels *into, lc_error *err)
{
    LC_TRY(lc_compute(engine, node, NULL, err));
    lc_device *device = node->device;
    LC_TRY(device->backend->download(device, node->block->address, lc_node_pitch(node), into, err));
    device->finished = LC_MAX(device->finished, node->busy_until);
    return LC_OK;
}

lc_status lc_download_words(lc_engine *engine, lc_node *node, const lc_pixels *into, lc_error *err)
{
    lc_device *device = node->device;
    size_t size = lc_row_size(node->shape);
    if (device->is_host || size > LC_MAILBOX_BYTES)
        return lc_download(engine, node, into, err);
    lc_block mailbox = {device};
    LC_TRY(device->backend->open_mailbox(device, size, &mailbox.address, err));
    LC_TRY(lc_compute_into(engine, node, &mailbox, err));
    LC_TRY(device->backend->read_mailbox(device, into->data, size, err));
    device->finished = device->clock;
    return LC_OK;
}

/* Once reading single pixels has cost as much as downloading the whole image would, downloads it.
 * The copy only saves time, so having no memory for it is not a failure. */
static lc_status copy_to_host_if_due(lc_engine *engine, lc_node *node, lc_error *err)
{
    size_t size = lc_packed_size(node->shape);
    lc_block *block;
    if (node->host_copy || node->pixel_reads++ * ROUND_TRIP_BYTES < size ||
        lc_pool_take(engine->cpu, size, &block, err) != LC_OK)
        return LC_OK;
    lc_pixels copy = {node->shape, (uint8_t *)block->address, lc_row_size(node->shape)};
    lc_status status = lc_download(engine, node, &copy, err);
    if (status == LC_OK)
        node->host_copy = block;
    else
        lc_pool_give(block);
    return status;
}

lc_status lc_read_pixel(lc_engine *engine, lc_node *node, int x, int y,
                        double values[LC_MAX_CHANNELS], lc_error *err)
{
    LC_TRY(lc_compute(engine, node, NULL, err));
    lc_device *device = node->device;
    if (!device->is_host && !node->borrowed)
        LC_TRY(copy_to_host_if_due(engine, node, err));

    lc_shape shape = node->shape;
    size_t pitch = node->host_copy ? lc_row_size(shape) : lc_node_pitch(node);
    uintptr_t address = (node->host_copy ? node->host_copy : node->block)->address + y * pitch +
                        (size_t)x * lc_pixel_size(shape);
    _Alignas(float) uint8_t fetched[4 * LC_MAX_CHANNELS];
    if (!device->is_host && !node->host_copy) {
        lc_pixels one = {{1, 1, shape.channels, shape.type}, fetched, sizeof fetched};
        LC_TRY(device->backend->download(device, address, pitch, &one, err));
        address = (uintptr_t)fetched;
    }
    for (int c = 0; c < shape.channels; c++)
        values[c] = lc_sample_get((const void *)address, shape.type, c);
    return LC_OK;
}
