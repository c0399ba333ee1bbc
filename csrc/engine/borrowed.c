#include "engine/borrowed.h"

lc_status lc_copy_borrowed(lc_node *node, uintptr_t address, lc_error *err)
{
    const lc_borrowed *borrowed = node->borrowed;
    lc_rows to = {address, lc_pitch(node->shape)},
            from = {borrowed->block.address, borrowed->pitch};
    LC_TRY(lc_wait_for_stream(node->device, borrowed->stream, err));
    node->busy_until = ++node->device->clock;
    LC_TRY(node->device->backend->copy_rows(node->device, to, from, node->shape, err));
    return lc_signal_stream(node->device, borrowed->stream, err);
}
