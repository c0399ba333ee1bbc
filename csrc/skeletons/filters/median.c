/* The median of a square wider than 3. */
#include "skeletons/filters/filters.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card;
    config->item_bytes = 4 * lc_widest_bytes(pass);
    lc_config_set(config, "RADIUS", ((const lc_window *)lc_pass_params(pass))->x_radius);
    return lc_config_tiles(config, LC_DIV_UP(pass->after.width, 64),
                           LC_DIV_UP(pass->after.height, 16), 256, err);
}

const lc_skeleton lc_skeleton_median = {
    .reads_unaligned = true,
    .footprint = lc_window_footprint,
    .cuda = &(const lc_cuda_skeleton){"filters/median", configure},
    .cpu = &lc_cpu_stencil,
};
