#include "cuda/library.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"

#define PIP "/lib/python3*/*-packages/nvidia/*/lib"

/* Folders to try after the loader's own path. Each is a glob pattern, which follows the value of
 * the environment variable if there is one. */
static const struct {
    const char *variable, *pattern;
} places[] = {
    {"CUDA_HOME", "/lib64"},
    {"CUDA_HOME", "/lib"},
    {"CUDA_PATH", "/lib64"},
    {"CUDA_PATH", "/lib"},
    {"CONDA_PREFIX", "/lib"},
    {"CONDA_PREFIX", PIP},
    {"VIRTUAL_ENV", PIP},
    {NULL, "/usr/local/cuda*/lib64"},
    {NULL, "/opt/cuda*/lib64"},
    {"HOME", "/.local" PIP},
    {"HOME", "/.pyenv/versions/*" PIP},
    {NULL, "/usr/local" PIP},
    {NULL, "/usr" PIP},
};

static bool try_place(int place, const char *name, lc_library_opener *try_open, void *context)
{
    const char *root = places[place].variable ? getenv(places[place].variable) : "";
    char pattern[2 * PATH_MAX], *end = pattern;
    if (!root || strlen(root) > PATH_MAX / 2)
        return false;
    for (; *root; *end++ = *root++) /* the user's folder is a name, not a pattern */
        if (strchr("*?[]\\", *root))
            *end++ = '\\';
    snprintf(end, PATH_MAX, "%s/%s", places[place].pattern, name);

    glob_t matches = {0};
    bool found = false;
    glob(pattern, 0, NULL, &matches);
    for (size_t i = 0; !found && i < matches.gl_pathc; i++)
        found = try_open(matches.gl_pathv[i], context);
    globfree(&matches);
    return found;
}

bool lc_library_find(const char *name, lc_library_opener *try_open, void *context)
{
    bool found = try_open(name, context);
    for (int i = 0; !found && i < LC_COUNT(places); i++)
        found = try_place(i, name, try_open, context);
    return found;
}

lc_status lc_library_not_found(lc_error *err)
{
    lc_error_set(err, LC_ERR_DEVICE, "%s in the loader's path (LD_LIBRARY_PATH, ldconfig)",
                 err->message);
    for (int i = 0; i < LC_COUNT(places); i++)
        lc_error_set(err, LC_ERR_DEVICE, "%s, %s%s%s", err->message, places[i].variable ? "$" : "",
                     places[i].variable ? places[i].variable : "", places[i].pattern);
    return LC_ERR_DEVICE;
}
