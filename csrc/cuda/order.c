/* Keeping in step with a host without waiting: with its streams, and with its questions. */
#include "cuda/cuda.h"
#include "cuda/gpu.h"

static CUresult record(CUevent *event, CUstream stream)
{
    return lc_event_record(event, LC_CU_EVENT_DISABLE_TIMING, stream);
}

/* A stream waits for an event as it stood at the time of asking, so one event serves every call. */
lc_status lc_cuda_order(lc_device *device, void *stream, bool lead, lc_error *err)
{
    lc_gpu *gpu = (lc_gpu *)device;
    LC_TRY(lc_gpu_enter(gpu, err));
    CUstream first = lead ? gpu->stream : stream, second = lead ? stream : gpu->stream;
    CUresult result = record(&gpu->handover, first);
    result = result ? result : lc_cu.stream_follow(second, gpu->handover, 0);
    return lc_gpu_leave(lc_driver_check(result, "order work with the given stream", err));
}

/* The probe is moved on only once it is reached, so later work cannot keep it out of reach. */
static CUresult advance_probe(lc_gpu *gpu)
{
    lc_device *device = &gpu->device;
    CUresult result = gpu->probed > device->finished ? 0 : record(&gpu->probe, gpu->stream);
    if (result == 0 && gpu->probed <= device->finished)
        gpu->probed = device->clock;
    result = result ? result : lc_cu.event_query(gpu->probe);
    if (result == 0)
        device->finished = gpu->probed;
    return result;
}

lc_status lc_cuda_poll(lc_device *device, uint64_t stamp, lc_error *err)
{
    LC_TRY(lc_gpu_enter((lc_gpu *)device, err));
    CUresult result = 0;
    while (result == 0 && device->finished < stamp)
        result = advance_probe((lc_gpu *)device);
    if (result == LC_CUDA_ERROR_NOT_READY)
        result = 0;
    return lc_gpu_leave(lc_driver_check(result, "ask how far the GPU has got", err));
}
