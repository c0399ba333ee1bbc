/* Transfers. The card reads and writes pinned memory at the speed of the bus, several times that of
 * pageable memory, so the cores copy one slot while the card copies another. */
#include "base/copy.h"
#include "cuda/gpu.h"

#define SLOT_BYTES ((size_t)8 << 20)

static lc_status open_staging(lc_staging *staging, lc_error *err)
{
    CUresult result = 0;
    for (int i = 0; result == 0 && i < LC_STAGING_SLOTS; i++)
        if (!staging->done[i])
            result = lc_cu.event_create(&staging->done[i], LC_CU_EVENT_DISABLE_TIMING);
    if (result == 0 && !staging->memory)
        result = lc_cu.allocate_pinned((void **)&staging->memory, LC_STAGING_SLOTS * SLOT_BYTES);
    return lc_driver_check(result, "set aside pinned memory for transfers", err);
}

void lc_staging_close(lc_gpu *gpu)
{
    for (int i = 0; i < LC_STAGING_SLOTS; i++)
        if (gpu->staging.done[i])
            lc_cu.event_destroy(gpu->staging.done[i]);
    if (gpu->staging.memory)
        lc_cu.release_pinned(gpu->staging.memory);
}

static lc_window window_at(const lc_gpu *gpu, int slot, size_t part, lc_shape shape, size_t pitch)
{
    size_t begin = part * SLOT_BYTES;
    return (lc_window){gpu->staging.memory + slot * SLOT_BYTES, pitch, begin,
                       LC_MIN(begin + SLOT_BYTES, lc_extent(shape, pitch))};
}

/* A copy that no event follows must end with the call, or its slot could be refilled under it. */
static CUresult end_copy(lc_gpu *gpu, int slot, CUresult result)
{
    result = result ? result : lc_cu.event_record(gpu->staging.done[slot], gpu->stream);
    if (result != 0)
        lc_cu.stream_wait(gpu->stream);
    return result;
}

lc_status lc_staging_upload(lc_gpu *gpu, const lc_pixels *from, CUdeviceptr address, size_t pitch,
                            lc_error *err)
{
    LC_TRY(open_staging(&gpu->staging, err));
    size_t parts = LC_DIV_UP(lc_extent(from->shape, pitch), SLOT_BYTES);
    CUresult result = 0;
    for (size_t part = 0; result == 0 && part < parts; part++) {
        int slot = (int)(gpu->staging.next++ % LC_STAGING_SLOTS);
        lc_window window = window_at(gpu, slot, part, from->shape, pitch);
        if ((result = lc_cu.event_wait(gpu->staging.done[slot])) != 0)
            break;
        lc_copy_window(gpu->workers, from, window, true);
        result = end_copy(gpu, slot,
                          lc_cu.upload(address + window.begin, window.data,
                                       window.end - window.begin, gpu->stream));
    }
    return lc_driver_check(result, "copy pixels to the GPU", err);
}

lc_status lc_staging_download(lc_gpu *gpu, CUdeviceptr address, size_t pitch, const lc_pixels *into,
                              lc_error *err)
{
    LC_TRY(open_staging(&gpu->staging, err));
    size_t parts = LC_DIV_UP(lc_extent(into->shape, pitch), SLOT_BYTES), asked = 0;
    CUresult result = 0;
    for (size_t part = 0; result == 0 && part < parts; part++) {
        for (; result == 0 && asked < parts && asked < part + LC_STAGING_SLOTS; asked++) {
            int slot = (int)(asked % LC_STAGING_SLOTS);
            lc_window window = window_at(gpu, slot, asked, into->shape, pitch);
            result = end_copy(gpu, slot,
                              lc_cu.download(window.data, address + window.begin,
                                             window.end - window.begin, gpu->stream));
        }
        int slot = (int)(part % LC_STAGING_SLOTS);
        result = result ? result : lc_cu.event_wait(gpu->staging.done[slot]);
        if (result == 0)
            lc_copy_window(gpu->workers, into, window_at(gpu, slot, part, into->shape, pitch),
                           false);
    }
    return lc_driver_check(result, "copy pixels from the GPU", err);
}
