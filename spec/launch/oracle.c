/* Asks the toolkit's occupancy calculator how many blocks an SM holds. Each line of standard
 * input is a card and a kernel; each line of output is the answer, or -1 for an error. */
#include <cuda_occupancy.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ARCH,
    SM_THREADS,
    SM_SHARED,
    BLOCK_SHARED,
    RESERVED,
    THREADS,
    REGISTERS,
    STATIC,
    DYNAMIC,
    FIELDS
};

static int blocks_per_sm(const int *in)
{
    const cudaOccDeviceProp card = {
        .computeMajor = in[ARCH] / 10,
        .computeMinor = in[ARCH] % 10,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiprocessor = in[SM_THREADS],
        .regsPerBlock = 65536,
        .regsPerMultiprocessor = 65536,
        .warpSize = 32,
        .sharedMemPerBlock = 49152,
        .sharedMemPerMultiprocessor = (size_t)in[SM_SHARED],
        .numSms = 1,
        .sharedMemPerBlockOptin = (size_t)in[BLOCK_SHARED],
        .reservedSharedMemPerBlock = (size_t)in[RESERVED],
    };
    const cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = 1024,
        .numRegs = in[REGISTERS],
        .sharedSizeBytes = (size_t)in[STATIC],
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = (size_t)in[DYNAMIC],
        .numBlockBarriers = 1,
    };
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state,
                                                                  in[THREADS], (size_t)in[DYNAMIC]);
    return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

int main(void)
{
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        int in[FIELDS];
        char *next = line;
        for (int i = 0; i < FIELDS; i++)
            in[i] = (int)strtol(next, &next, 10);
        printf("%d\n", blocks_per_sm(in));
    }
    return 0;
}
