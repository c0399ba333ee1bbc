/* CUDA C++ to machine code, through the disk cache. Needs NVRTC, but no driver and no card. */
#ifndef LC_CUDA_COMPILE_H
#define LC_CUDA_COMPILE_H

#include <stdbool.h>

#include "base/file.h"

typedef struct {
    const char *source; /* may include the files of kernels/ */
    int arch;           /* 10 * major + minor */
    int driver_major;   /* the CUDA version of the driver that will load it; INT_MAX for any */

    /* For a user's kernel. */
    const char *kernel; /* as C++ names it; with it, the binary has a `symbol` and `ptx` */
    bool contract;      /* a * b + c may become one fused multiply-add */
    int blank_count;
    const char *const *blank_headers; /* names that may be included, to no effect */
} lc_compile_request;

typedef struct {
    lc_bytes bytes;    /* owns what follows */
    const void *image; /* a cubin; PTX for a card that is newer than NVRTC */
    size_t image_size;
    const char *log, *symbol, *ptx;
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

/* Reads the assembler's report on one kernel from a log; all 0 if there is none. */
lc_resources lc_binary_resources(const lc_binary *binary, const char *kernel);

#endif
