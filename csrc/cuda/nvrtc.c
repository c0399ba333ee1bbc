#include "cuda/nvrtc.h"

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"

enum { OLDEST = 12, NEWEST = 13 };

#define PIP "/lib/python3*/*-packages/nvidia/{cu13,cuda_nvrtc}/lib"

/* Folders to try after the loader's own path: a pattern, under an environment variable if named. */
static const struct {
    const char *variable, *pattern;
} places[] = {
    {"CUDA_HOME", "/lib{64,}"},
    {"CUDA_PATH", "/lib{64,}"},
    {"CONDA_PREFIX", "/lib"},
    {"CONDA_PREFIX", PIP},
    {"VIRTUAL_ENV", PIP},
    {NULL, "/{usr/local,opt}/cuda*/lib64"},
    {"HOME", "/.{local,pyenv/versions/*}" PIP},
    {NULL, "/usr{/local,}" PIP},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lc_nvrtc opened[NEWEST - OLDEST + 1];

/* A compile opens the builtins by their bare name, which finds them off the loader's path only if
 * they are already in the process. */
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

static bool try_library(const char *path, lc_nvrtc *out)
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
    *out = nvrtc;
    return true;
}

static bool try_place(int place, const char *name, lc_nvrtc *out)
{
    const char *root = places[place].variable ? getenv(places[place].variable) : "";
    char pattern[2 * PATH_MAX], *end = pattern;
    if (!root || strlen(root) > PATH_MAX / 2)
        return false;
    for (; *root; *end++ = *root++) /* the user's folder is a name, not a pattern */
        if (strchr("*?[]{}\\,", *root))
            *end++ = '\\';
    snprintf(end, PATH_MAX, "%s/%s", places[place].pattern, name);

    glob_t matches = {0};
    bool found = false;
    glob(pattern, GLOB_BRACE, NULL, &matches);
    for (size_t i = 0; !found && i < matches.gl_pathc; i++)
        found = try_library(matches.gl_pathv[i], out);
    globfree(&matches);
    return found;
}

static const lc_nvrtc *open_major(int major)
{
    lc_nvrtc *nvrtc = &opened[major - OLDEST];
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    bool found = nvrtc->major != 0 || try_library(name, nvrtc);
    for (int i = 0; !found && i < LC_COUNT(places); i++)
        found = try_place(i, name, nvrtc);
    return found ? nvrtc : NULL;
}

static lc_status not_found(int newest, lc_error *err)
{
    lc_error_set(err, LC_ERR_DEVICE,
                 "NVRTC, which compiles the kernels, was not found: install the CUDA toolkit, or "
                 "`pip install %s`, or `conda install cuda-nvrtc`; or set LUCIDA_DEVICE=cpu to do "
                 "without the GPU. Tried %s in the loader's path (LD_LIBRARY_PATH, ldconfig)",
                 newest > OLDEST ? "nvidia-cuda-nvrtc" : "nvidia-cuda-nvrtc-cu12",
                 newest > OLDEST ? "libnvrtc.so.13 and libnvrtc.so.12" : "libnvrtc.so.12");
    for (int i = 0; i < LC_COUNT(places); i++)
        lc_error_set(err, LC_ERR_DEVICE, "%s, %s%s%s", err->message, places[i].variable ? "$" : "",
                     places[i].variable ? places[i].variable : "", places[i].pattern);
    return LC_ERR_DEVICE;
}

lc_status lc_nvrtc_open(int arch, int driver_major, const lc_nvrtc **out, lc_error *err)
{
    if (driver_major < OLDEST)
        return lc_fail(err, LC_ERR_DEVICE,
                       "the NVIDIA driver is for CUDA %d: install 525 or later, or set "
                       "LUCIDA_DEVICE=cpu to do without the GPU",
                       driver_major);
    int newest = arch < 75 ? 12 : LC_MIN(driver_major, NEWEST); /* 13 starts at Turing */
    *out = NULL;
    pthread_mutex_lock(&lock);
    for (int major = newest; !*out && major >= OLDEST; major--)
        *out = open_major(major);
    pthread_mutex_unlock(&lock);
    return *out ? LC_OK : not_found(newest, err);
}
