/* The CUDA back end. */
#ifndef LC_CUDA_CUDA_H
#define LC_CUDA_CUDA_H

#include "cuda/card.h"
#include "device/device.h"

static inline lc_limits lc_card_limits(const lc_card *card)
{
    lc_limits limits = lc_gpu_limits(card->shared_per_block, card->registers_per_sm);
    limits.multiplies_bytes = lc_card_arch(card) >= 75;
    return limits;
}

/* NULL if the device is not a GPU. */
const lc_card *lc_cuda_card(const lc_device *device);

#endif
