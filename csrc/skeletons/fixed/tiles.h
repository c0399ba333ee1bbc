/* The settings of kernels that use kernels/fixed/planes.cuh. */
#ifndef LC_SKELETONS_FIXED_TILES_H
#define LC_SKELETONS_FIXED_TILES_H

#include "skeletons/parts.h"

/* Sets RUN, LANES and HELD, for a TileLoader with which `threads` threads fill a tile of
 * width x rows pixels from `before`. Returns the registers that a thread's held loads take. */
int lc_set_tile_loader(lc_config *config, const lc_stage *before, int width, int rows, int threads);

/* Sets PIXELS, for store_tile. */
void lc_set_tile_store(lc_config *config, const lc_pass *pass);

/* The shared memory that some Planes take. */
static inline int lc_planes_bytes(int channels, int rows, int width)
{
    return channels * rows * (width / 16 | 1) * 16;
}

#endif
