/* A kernel's attributes, and the limits on launching it. */
#include <string.h>

#include "standin.h"

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER(CONTEXT);
    const function *kernel;
    FIND(kernel, FUNCTIONS, hfunc);
    switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = kernel->max_threads; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *pi = (int)kernel->owner->static_shared; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *pi = kernel->max_dynamic_shared; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *pi = NOMINAL_REGISTERS; break;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: *pi = 90; break;
    default: *pi = 0;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    ENTER(CONTEXT);
    function *kernel;
    FIND(kernel, FUNCTIONS, hfunc);
    if (attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return CUDA_SUCCESS;
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0)
        return standin_misuse(CUDA_ERROR_INVALID_VALUE, "attribute %d cannot be %d", attrib, value);
    size_t shared = value + kernel->owner->static_shared;
    if (shared > standin_block_shared())
        return standin_misuse(CUDA_ERROR_INVALID_VALUE,
                              "%s cannot opt in to %zu bytes of shared memory: the limit is %zu",
                              kernel->kernel.name, shared, standin_block_shared());
    kernel->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Registers are left out: NOMINAL_REGISTERS is too few ever to limit the blocks on an SM. */
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    ENTER(CONTEXT);
    const function *kernel;
    FIND(kernel, FUNCTIONS, func);
    if (blockSize < 1)
        return standin_misuse(CUDA_ERROR_INVALID_VALUE, "a block of %d threads", blockSize);
    size_t shared = kernel->owner->static_shared + dynamicSMemSize + RESERVED_SHARED;
    size_t blocks =
        least(SM_THREADS / round_up(blockSize, 32), standin_sm_shared() / round_up(shared, 128));
    bool fits =
        blockSize <= kernel->max_threads && (long)dynamicSMemSize <= kernel->max_dynamic_shared;
    *numBlocks = fits ? (int)least(blocks, SM_BLOCKS) : 0;
    return CUDA_SUCCESS;
}

static bool within(uint3 size, unsigned x, unsigned y, unsigned z)
{
    return size.x - 1 < x && size.y - 1 < y && size.z - 1 < z;
}

static CUresult check_limits(const launch *what)
{
    const function *kernel = what->function;
    const char *name = kernel->kernel.name;
    uint3 grid = what->grid, block = what->block;
    if (!within(grid, INT32_MAX, 65535, 65535))
        return standin_misuse(CUDA_ERROR_INVALID_VALUE, "%s cannot have a grid of %ux%ux%u", name,
                              grid.x, grid.y, grid.z);
    if (!within(block, MAX_THREADS, MAX_THREADS, 64) ||
        block.x * block.y * block.z > (unsigned)kernel->max_threads)
        return standin_misuse(CUDA_ERROR_INVALID_VALUE,
                              "%s cannot have a block of %ux%ux%u: its limit is %d threads", name,
                              block.x, block.y, block.z, kernel->max_threads);
    if ((long)what->dynamic_shared > kernel->max_dynamic_shared)
        return standin_misuse(CUDA_ERROR_INVALID_VALUE,
                              "%s cannot have %zu bytes of dynamic shared memory: its limit is %d",
                              name, what->dynamic_shared, kernel->max_dynamic_shared);
    return CUDA_SUCCESS;
}

/* One block that holds the launch, its argument pointers and the arguments' values. */
static launch *snapshot(const launch *what)
{
    enum { ALIGNMENT = 128 };
    const standin_kernel *kernel = &what->function->kernel;
    size_t size = sizeof *what + kernel->count * sizeof(void *);
    for (int i = 0; i < kernel->count; i++)
        size += kernel->sizes[i] + ALIGNMENT;
    launch *copy = standin_alloc(size);
    *copy = *what;
    copy->arguments = (void **)(copy + 1);
    char *next = (char *)(copy->arguments + kernel->count);
    for (int i = 0; i < kernel->count; i++) {
        next += -(uintptr_t)next % ALIGNMENT;
        copy->arguments[i] = memcpy(next, what->arguments[i], kernel->sizes[i]);
        next += kernel->sizes[i];
    }
    return copy;
}

static void run_launch(void *data)
{
    standin_run_grid(data);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    ENTER(CONTEXT);
    launch what = {.grid = {gridDimX, gridDimY, gridDimZ},
                   .block = {blockDimX, blockDimY, blockDimZ},
                   .dynamic_shared = sharedMemBytes,
                   .arguments = kernelParams};
    FIND(what.function, FUNCTIONS, f);
    if (extra || (!kernelParams && what.function->kernel.count))
        return standin_misuse(CUDA_ERROR_INVALID_VALUE, "arguments must come in kernelParams");
    TRY(check_limits(&what));
    standin_counts[LAUNCHES]++;
    return standin_enqueue(hStream, run_launch, snapshot(&what));
}
