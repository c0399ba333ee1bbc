/* The skeleton of kernels/objects/trim.cuh. The CPU has no version: it reads its records where they
 * are. */
#include "skeletons/parts.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card, (void)err;
    lc_shape trimmed = pass->outputs[0]->shape;
    config->item_bytes = sizeof(unsigned);
    lc_config_items(config, trimmed.width, trimmed.height, 256);
    return LC_OK;
}

const lc_skeleton lc_skeleton_trim = {
    .stores_itself = true,
    .reads_stored_input = true,
    .cuda = &(const lc_cuda_skeleton){"objects/trim", configure},
};
