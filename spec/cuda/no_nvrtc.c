/* Preloaded, this hides every NVRTC from dlopen, and prints the paths that were asked for. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *dlopen(const char *path, int flags)
{
    if (path && strstr(path, "libnvrtc")) {
        printf("tried %s\n", path);
        return NULL;
    }
    void *(*real)(const char *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "dlopen");
    return real(path, flags);
}
