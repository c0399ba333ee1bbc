/* The launches that `tune` has chosen, by card, kernel and size class. They live in the disk cache,
 * which is asked once for each kernel and class. Every `device` here is a GPU. */
#ifndef LC_CUDA_TUNING_H
#define LC_CUDA_TUNING_H

#include "cuda/gpu.h"

/* lc_recipe_make and the recipe's structure; an empty `launch` stands for the tuned one, if any. */
lc_status lc_tuned_recipe(lc_device *device, const lc_pass *pass, const lc_launch *launch,
                          lc_recipe *recipe, lc_structure *structure, lc_error *err);

/* Makes this the tuned launch of passes like this one; an empty one restores the default. */
lc_status lc_tuning_keep(lc_device *device, const lc_pass *pass, const lc_launch *launch,
                         lc_error *err);

/* Frees what was read from disk. */
void lc_tunings_forget(lc_gpu *gpu);

#endif
