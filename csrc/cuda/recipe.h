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

lc_cuda_skeleton lc_cuda_point, lc_cuda_pad;

lc_status lc_recipe_make(const lc_pass *pass, const lc_card *card, const lc_launch *launch,
                         lc_recipe *recipe, lc_error *err);

/* For the skeletons. */

void lc_recipe_set(lc_recipe *recipe, const char *name, int value);

/* Shares out columns x rows pieces as kernels/cover.cuh does, over the launch's block or else one
 * of `threads` x 1. A launch without a grid gets one piece for each thread. */
void lc_recipe_cover(lc_recipe *recipe, int columns, int rows, int threads);

/* A load's step as it is compiled in: 0 if it is left to run time. */
int lc_compiled_step(const lc_load *load);

/* What a stage costs for each pixel. */
typedef struct {
    int widest, total; /* bytes loaded from one image, and from all */
    int instructions;
} lc_stage_cost;

lc_stage_cost lc_cost_of(const lc_stage *stage);

#endif
