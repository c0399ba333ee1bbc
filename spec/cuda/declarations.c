/* Compiles only if lucida's declarations of the driver and NVRTC agree with the toolkit's. */
#include <cuda.h>
#include <nvrtc.h>

#include "cuda/driver.h"
#include "cuda/nvrtc.h"

#define CONSTANT(name, value) _Static_assert((name) == (value), #name);
LC_DRIVER_CONSTANTS(CONSTANT)

#define SAME(a, b, name) _Static_assert(__builtin_types_compatible_p(a, b), name);
#define CALL(result, symbol, parameters) SAME(__typeof__(symbol), result parameters, #symbol)
#define DRIVER_CALL(name, symbol, parameters) CALL(CUresult, symbol, parameters)
#define NVRTC_CALL(name, symbol, parameters) CALL(nvrtcResult, symbol, parameters)
LC_DRIVER_CALLS(DRIVER_CALL)
LC_NVRTC_CALLS(NVRTC_CALL)

/* For the checks of structures that the spec appends. */
#define SIZE(type) _Static_assert(sizeof(type) == sizeof(our_##type), #type);
#define MEMBER(type, name)                                                                         \
    _Static_assert(offsetof(type, name) == offsetof(our_##type, name), #name);                     \
    SAME(__typeof__((type){0}.name), __typeof__((our_##type){0}.name), #name)
