/* Primary contexts, each thread's stack of them, and the objects that they own. */
#include <stdlib.h>

#include "standin.h"

struct CUctx_st {
    long retains, generation;
};

enum { MAX_DEPTH = 64 };
static struct CUctx_st contexts[MAX_DEVICES];
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;

object *standin_objects;

int standin_device(void)
{
    return depth && stack[depth - 1]->retains ? (int)(stack[depth - 1] - contexts) : -1;
}

void *standin_new(counter kind, size_t size)
{
    static uintptr_t last_id = 0x1000; /* clear of the special stream handles */
    int device = standin_device();
    object *made = standin_alloc(size);
    *made = (object){standin_objects, kind, ++last_id, device, contexts[device].generation};
    standin_counts[kind]++;
    return standin_objects = made;
}

void standin_delete(object *dead)
{
    object **link = &standin_objects;
    while (*link != dead)
        link = &(*link)->next;
    *link = dead->next;
    standin_counts[dead->kind]--;
    free(dead);
}

bool standin_usable(const object *candidate)
{
    return candidate->generation == contexts[candidate->device].generation;
}

void *standin_find(counter kind, const void *handle)
{
    for (object *each = standin_objects; each; each = each->next)
        if (each->id == (uintptr_t)handle && each->kind == kind)
            return standin_usable(each) && each->device == standin_device() ? each : NULL;
    return NULL;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(INIT);
    TRY(standin_check_device(dev));
    TRY(standin_sticky);
    *pctx = &contexts[dev];
    contexts[dev].retains++;
    standin_counts[RETAINS]++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER(INIT | RELEASES);
    TRY(standin_check_device(dev));
    if (!contexts[dev].retains)
        return standin_misuse(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    standin_counts[RETAINS]--;
    if (--contexts[dev].retains == 0) {
        standin_finish_all();
        contexts[dev].generation++;
    }
    return standin_deferred_error;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ENTER(INIT);
    if ((uintptr_t)ctx - (uintptr_t)contexts >= sizeof contexts || !ctx->retains)
        return standin_misuse(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (depth == MAX_DEPTH)
        return standin_misuse(CUDA_ERROR_INVALID_VALUE, "%d pushes without a pop", depth);
    stack[depth++] = ctx;
    standin_counts[PUSHES]++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ENTER(INIT | RELEASES);
    if (!depth)
        return standin_misuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
    depth--;
    if (pctx)
        *pctx = stack[depth];
    standin_counts[PUSHES]--;
    return standin_deferred_error;
}
