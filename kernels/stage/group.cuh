/* Turns any kernel into one that does the work of many launches at once. Each of those has a
 * record of its arguments in memory, and a layer of the grid: blockIdx.z. The source is
 *
 *     #define GROUP_THREADS 128
 *     #include "stage/group.cuh"
 *     ...the source of the kernel NAME, which what follows makes a device function...
 *     LC_GROUP_OF(NAME)
 *
 * Launch   lucida_group takes the largest of the launches' grids, so the kernel must leave spare
 *          blocks idle. It has no bound on registers: arguments from memory take more of them. */
#pragma once

#include "stage/group.h"
#include "stage/stage.cuh"

LC_INLINE void run_record(const char *record, const lc_record_layout &layout);

extern "C" __global__ void __launch_bounds__(GROUP_THREADS, 1)
    lucida_group(const char *__restrict__ records, const lc_record_layout layout)
{
    run_record(records + (size_t)blockIdx.z * layout.size, layout);
}

/* Becomes a value of whatever type the kernel's parameter has. */
struct Argument {
    const char *bytes;
    template <typename T>
    LC_METHOD operator T() const
    {
        return *(const T *)bytes;
    }
};

/* Calls a kernel with as many of a record's arguments as it takes. */
template <auto Kernel, typename... Wanted, typename... Given>
LC_INLINE void call_kernel(void (*type)(Wanted...), const char *record,
                           const lc_record_layout &layout, Given... given)
{
    if constexpr (sizeof...(Given) == sizeof...(Wanted))
        Kernel(given...);
    else
        call_kernel<Kernel>(type, record, layout, given...,
                            Argument{record + layout.offset[sizeof...(Given)]});
}

#define LC_GROUP_OF(kernel)                                                                        \
    LC_INLINE void run_record(const char *record, const lc_record_layout &layout)                  \
    {                                                                                              \
        call_kernel<kernel>((decltype(&kernel))nullptr, record, layout);                           \
    }

/* The kernel sees its own layer as the whole grid. */
LC_INLINE uint3 block_in_layer()
{
    return {blockIdx.x, blockIdx.y, 0};
}

LC_INLINE uint3 size_of_layer()
{
    return {gridDim.x, gridDim.y, 1};
}

#undef blockIdx
#undef gridDim
#undef __global__
#undef __launch_bounds__
#undef LC_GRID_CONSTANT
#define blockIdx block_in_layer()
#define gridDim size_of_layer()
#define __global__ __device__ __forceinline__
#define __launch_bounds__(...)
#define LC_GRID_CONSTANT
