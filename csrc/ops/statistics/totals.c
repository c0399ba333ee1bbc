#include "ops/statistics/totals.h"

#include "engine/transfer.h"
#include "statistics/ranks.h"

static lc_status check_mask(lc_call *call, lc_shape image, lc_shape mask)
{
    if (mask.channels != 1)
        return lc_refuse(call, "mask has %d channels, and must have 1", mask.channels);
    if (mask.width != image.width || mask.height != image.height)
        return lc_refuse(call, "mask is %dx%d and the image %dx%d, and they must be of one size",
                         mask.width, mask.height, image.width, image.height);
    return LC_OK;
}

lc_node *lc_add_reduction(lc_call *call, lc_measured pixels, const lc_transform *transform,
                          const void *definition, size_t definition_size, size_t size)
{
    if (!pixels.image ||
        (pixels.mask && check_mask(call, pixels.image->shape, pixels.mask->shape) != LC_OK))
        return NULL;
    return lc_add_transform(call, transform, definition, definition_size,
                            (lc_shape){(int)(size / 4), 1, 1, LC_I32},
                            (lc_node *[]){pixels.image, pixels.mask}, pixels.mask ? 2 : 1);
}

void *lc_read_totals(lc_call *call, lc_node *totals, bool is_stored_once)
{
    if (!totals)
        return NULL;
    size_t size = lc_row_size(totals->shape);
    lc_pixels into = {totals->shape, lc_scratch(call, 1, size), size};
    if (!into.data)
        return NULL;
    lc_status status =
        (is_stored_once ? lc_download_words : lc_download)(call->engine, totals, &into, call->err);
    return status == LC_OK ? into.data : NULL;
}

double lc_sample_of_rank(uint32_t rank, lc_type type)
{
    if (lc_types[type].levels)
        return rank;
    int unbiased = (int)(rank ^ LC_RANK_BIAS);
    return lc_types[type].is_float ? (double)lc_from_rank(unbiased) : unbiased;
}
