#include "cuda/nvrtc.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/shape.h"
#include "cuda/library.h"

enum { OLDEST = 12, NEWEST = 13 }; /* major versions of CUDA */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lc_nvrtc opened[NEWEST - OLDEST + 1];

/* NVRTC loads its builtins library by name alone, with no folder. If NVRTC is not on the loader's
 * path, that succeeds only when the library is already in the process. */
static void preload_builtins(const lc_nvrtc *nvrtc)
{
    const char *slash = strrchr(nvrtc->path, '/');
    char path[PATH_MAX + 64];
    if (!slash)
        return;
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc->path),
             nvrtc->path, nvrtc->major, nvrtc->minor);
    dlopen(path, RTLD_NOW);
}

static bool try_library(const char *path, void *out)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return false;
    lc_nvrtc nvrtc = {0};
    int archs = 0;
#define FIND(name, symbol, parameters) &&(*(void **)&nvrtc.name = dlsym(library, #symbol))
    if (!(true LC_NVRTC_CALLS(FIND)) || nvrtc.version(&nvrtc.major, &nvrtc.minor) != 0 ||
        nvrtc.arch_count(&archs) != 0 || archs >= LC_COUNT(nvrtc.arch_list) ||
        nvrtc.archs(nvrtc.arch_list) != 0)
        return false;
    Dl_info found;
    dladdr(*(void **)&nvrtc.version, &found);
    snprintf(nvrtc.path, sizeof nvrtc.path, "%s", found.dli_fname);
    preload_builtins(&nvrtc);
    *(lc_nvrtc *)out = nvrtc;
    return true;
}

static const lc_nvrtc *open_major(int major)
{
    lc_nvrtc *nvrtc = &opened[major - OLDEST];
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    return nvrtc->major != 0 || lc_library_find(name, try_library, nvrtc) ? nvrtc : NULL;
}

static lc_status not_found(int newest, lc_error *err)
{
    lc_error_set(err, LC_ERR_DEVICE,
                 "NVRTC, which compiles the kernels, was not found: install the CUDA toolkit, or "
                 "`pip install %s`, or `conda install cuda-nvrtc`; or set LUCIDA_DEVICE=cpu to do "
                 "without the GPU. Tried %s",
                 newest > OLDEST ? "nvidia-cuda-nvrtc" : "nvidia-cuda-nvrtc-cu12",
                 newest > OLDEST ? "libnvrtc.so.13 and libnvrtc.so.12" : "libnvrtc.so.12");
    return lc_library_not_found(err);
}

lc_status lc_nvrtc_open(int arch, int driver_major, const lc_nvrtc **out, lc_error *err)
{
    if (driver_major < OLDEST)
        return lc_fail(err, LC_ERR_DEVICE,
                       "the NVIDIA driver is for CUDA %d: install 525 or later, or set "
                       "LUCIDA_DEVICE=cpu to do without the GPU",
                       driver_major);
    int newest = arch < 75 ? 12 : LC_MIN(driver_major, NEWEST); /* CUDA 13 needs sm_75 or later */
    *out = NULL;
    pthread_mutex_lock(&lock);
    for (int major = newest; !*out && major >= OLDEST; major--)
        *out = open_major(major);
    pthread_mutex_unlock(&lock);
    return *out ? LC_OK : not_found(newest, err);
}
