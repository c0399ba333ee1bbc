/* The CPU version of the u8 blurs and resizes. */
#include "skeletons/fixed/separable.h"
#include "skeletons/fixed/tile_cpu.h"

lc_tiling lc_separable_tiling(const lc_pass *pass)
{
    const lc_separable *params = lc_pass_params(pass);
    return params->is_resize ? lc_fixed_resize_tiling(pass) : lc_fixed_blur_tiling(pass);
}

void lc_separable_run(const lc_worker *worker, lc_rect tile)
{
    const lc_separable *params = worker->params;
    (params->is_resize ? lc_fixed_resize_run : lc_fixed_blur_run)(worker, tile);
}
