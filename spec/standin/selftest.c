/* Drives the stand-in for standin_spec.lua.
 *
 *   selftest SCENARIO SOURCE BLOCKS THREADS SHARED_BYTES
 *
 * Runs the kernel `test(int *out)` over 64 zeroed ints and prints them, or the first call to fail.
 * A scenario other than "plain" adds one mistake, or makes a call fail. */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "standin.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(int) };

#define CHECK(call, ...) check(#call, (int)call(__VA_ARGS__))

static const char *scenario;

static bool is(const char *name)
{
    return !strcmp(scenario, name);
}

static void check(const char *call, int code)
{
    if (!code)
        return;
    printf("%s failed with %d\n", call, code);
    exit(1);
}

static CUfunction load(const char *source)
{
    nvrtcProgram program;
    const char *header = "#error the product's own", *header_name = "math/ptx.cuh", *lowered;
    CHECK(nvrtcCreateProgram, &program, source, "test.cu", 1, &header, &header_name);
    CHECK(nvrtcAddNameExpression, program, "test");
    const char *options[] = {"-arch=sm_90", "--std=c++17", "-DSEVEN=7"};
    int code = nvrtcCompileProgram(program, 3, options);
    size_t size;
    CHECK(nvrtcGetProgramLogSize, program, &size);
    char *bytes = standin_alloc(size);
    CHECK(nvrtcGetProgramLog, program, bytes);
    fputs(bytes, stderr);
    free(bytes);
    check("nvrtcCompileProgram", code);

    CHECK(nvrtcGetCUBINSize, program, &size);
    bytes = standin_alloc(size);
    CHECK(nvrtcGetCUBIN, program, bytes);
    CUmodule library;
    CHECK(cuModuleLoadData, &library, bytes);
    free(bytes);
    CUfunction kernel;
    CHECK(nvrtcGetLoweredName, program, "test", &lowered);
    CHECK(cuModuleGetFunction, &kernel, library, is("plain name") ? "test" : lowered);
    CHECK(nvrtcDestroyProgram, &program);
    return kernel;
}

static void set_up(void)
{
    CUcontext context;
    CHECK(cuInit, 0);
    CHECK(cuDevicePrimaryCtxRetain, &context, 0);
    if (!is("no context"))
        CHECK(cuCtxPushCurrent, context);
    if (is("fork") && fork())
        exit(wait(NULL) < 0);
    if (is("third call fails"))
        standin_fail(3, 0, "");
}

static unsigned number(const char *text)
{
    return strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    scenario = argv[1];
    set_up();
    CUstream stream;
    CUdeviceptr device;
    int *host;
    CHECK(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    CHECK(cuMemAlloc, &device, SIZE);
    CHECK(cuMemAllocHost, (void **)&host, SIZE);
    CUfunction kernel = load(argv[2]);

    memset(host, 0, SIZE);
    CHECK(cuMemcpyHtoDAsync, device + is("long copy"), host, SIZE, stream);
    if (is("early reuse"))
        host[0] = -1;
    if (is("opt in"))
        CHECK(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              (int)number(argv[5]));
    CHECK(cuLaunchKernel, kernel, number(argv[3]), 1, 1, number(argv[4]), 1, 1, number(argv[5]),
          stream, (void *[]){&device}, NULL);
    CHECK(cuMemcpyDtoHAsync, host, device, SIZE, stream);
    if (!is("no wait"))
        CHECK(cuStreamSynchronize, stream);
    for (int i = 0; i < COUNT; i++)
        printf("%d ", host[i]);
    return 0;
}
