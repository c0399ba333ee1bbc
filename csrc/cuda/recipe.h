/* How a pass becomes a kernel and its launch. Needs no driver, so a pass can be explained on a
 * machine without one. */
#ifndef LC_CUDA_RECIPE_H
#define LC_CUDA_RECIPE_H

#include "cuda/card.h"
#include "plan/launch.h"
#include "plan/pass.h"

typedef struct {
    const char *name;
    int value;
} lc_setting;

/* The kernel is lucida_NAME in kernels/NAME.cuh. It takes the first few of: After, lc_target,
 * lc_cover, Before, lc_skeleton, and an lc_source for each of the skeleton's tables. */
typedef struct {
    const char *name;
    int setting_count;
    lc_setting settings[16]; /* compiled in, so they say what the pass is like, never how large */
    lc_launch launch;
    lc_cover cover;
    lc_skeleton skeleton; /* the pass's, which the back end may add to */
    int piece_bytes;      /* that a thread moves side by side in the widest of its images */
} lc_recipe;

/* Fills a recipe whose `launch` holds what the user asked for, and fails if the kernel cannot be
 * launched so. */
typedef lc_status lc_cuda_skeleton(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                                   lc_error *err);

lc_cuda_skeleton lc_cuda_point, lc_cuda_pad, lc_cuda_transpose, lc_cuda_stencil, lc_cuda_columns,
    lc_cuda_rows, lc_cuda_median, lc_cuda_resample, lc_cuda_gather, lc_cuda_stats,
    lc_cuda_histogram, lc_cuda_dwt, lc_cuda_idwt;

lc_status lc_recipe_make(const lc_pass *pass, const lc_card *card, const lc_launch *launch,
                         lc_recipe *recipe, lc_error *err);

/* For the skeletons. */

void lc_recipe_set(lc_recipe *recipe, const char *name, int value);

/* Shares out columns x rows pieces as kernels/cover.cuh does, over the launch's block or else one
 * of `threads` x 1. A launch without a grid gets one piece for each thread. */
void lc_recipe_cover(lc_recipe *recipe, int columns, int rows, int threads);

/* Likewise for a kernel whose lanes work together: it takes blocks of whole warps across, of up to
 * `most` threads, which becomes its THREADS. */
lc_status lc_recipe_warps(lc_recipe *recipe, int columns, int rows, int most, lc_error *err);

/* For a kernel that gives each block of exactly `threads`, its THREADS, a tile at a time. */
lc_status lc_recipe_tiles(lc_recipe *recipe, int columns, int rows, int threads, lc_error *err);

/* Sets RESIDENT, the blocks that must fit on an SM at once, from the registers that a thread is
 * thought to need; the compiler then keeps to that. Returns the blocks that fit on the card. */
int lc_recipe_resident(lc_recipe *recipe, const lc_card *card, int threads, int registers);

/* The rows in each band, if `height` rows are cut so that `across` bands side by side make whole
 * waves of `at_once`; at least `least` and at most about `most`. */
int lc_band_height(int height, int across, int at_once, int least, int most);

/* A load's step as it is compiled in: 0 if it is left to run time. */
int lc_compiled_step(const lc_load *load);

/* What a stage costs for each pixel. */
typedef struct {
    int widest, total; /* bytes loaded from one image, and from all */
    int instructions;
} lc_stage_cost;

lc_stage_cost lc_cost_of(const lc_stage *stage);

/* The registers that hold a stage's loads for a run of pixels. */
int lc_load_registers(const lc_stage *stage, int pixels);

/* The bytes of a pixel that a pass stores. */
static inline int lc_stored_bytes(const lc_pass *pass)
{
    return pass->after.expr.output_count * lc_type_size(pass->after.type);
}

/* The bytes of a pixel in the widest image that a pass loads or stores. */
int lc_widest_bytes(const lc_pass *pass);

#endif
