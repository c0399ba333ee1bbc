/* The launches that `tune` has chosen, by card, kernel and size class. They live in the disk cache,
 * which is asked once for each kernel and class. Every `device` here is a GPU. */
#ifndef LC_CUDA_TUNING_H
#define LC_CUDA_TUNING_H

#include "cuda/config.h"
#include "cuda/gpu.h"

/* Does lc_config_make and lc_key_make. If `launch` is all zero, the tuned launch is used, if
 * there is one. */
lc_status lc_tuned_config(lc_device *device, const lc_pass *pass, int phase,
                          const lc_launch *launch, lc_config *config, lc_kernel_key *key,
                          lc_error *err);

/* Makes this the tuned launch of passes like this one; an empty one restores the default. */
lc_status lc_tuning_keep(lc_device *device, const lc_pass *pass, const lc_launch *launch,
                         lc_error *err);

/* Frees what was read from disk. */
void lc_tunings_forget(lc_gpu *gpu);

#endif
