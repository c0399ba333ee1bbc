/* CUDA C++ to machine code, through the disk cache. Needs NVRTC, but no driver and no card. */
#ifndef LC_CUDA_COMPILE_H
#define LC_CUDA_COMPILE_H

#include <stdbool.h>

#include "base/file.h"

typedef struct {
    const char *source; /* may include the files of kernels/ */
    int arch;           /* 10 * major + minor */
    /* The major CUDA version of the driver that will load the binary; INT_MAX for any. */
    int driver_major;

    /* For a user's kernel. */
    const char *kernel; /* its name in C++; if set, the binary gets a `symbol` and `ptx` */
    bool contract;      /* a * b + c may become one fused multiply-add */
    int blank_count;
    const char *const *blank_headers; /* headers that the source may include, which are empty */
} lc_compile_request;

typedef struct {
    lc_bytes bytes;    /* the fields below point into this */
    const void *image; /* a cubin; PTX for a card that is newer than NVRTC */
    size_t image_size;
    const char *log, *symbol, *ptx; /* `symbol` is the kernel's mangled name */
    bool was_cached;
} lc_binary;

/* On success the caller clears out->bytes. */
lc_status lc_compile(const lc_compile_request *request, lc_binary *out, lc_error *err);

/* What a kernel takes from an SM. */
typedef struct {
    int registers;
    int shared; /* static bytes for each block */
    int local;  /* bytes for each thread that did not fit in registers: spills, and arrays */
} lc_resources;

/* Reads ptxas's report on one kernel from the binary's log; all 0 if there is none. */
lc_resources lc_binary_resources(const lc_binary *binary, const char *kernel);

#endif
