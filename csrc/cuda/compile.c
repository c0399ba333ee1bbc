/* A binary's bytes, in memory and in the cache, are its image, its log, and the image's size. */
#include "cuda/compile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/hash.h"
#include "cuda/headers.h"
#include "cuda/nvrtc.h"

typedef struct {
    const lc_nvrtc *nvrtc;
    bool as_ptx;
    char arch[32];
    const char *list[8];
    int count;
} options;

static void choose_options(const lc_nvrtc *nvrtc, int arch, options *out)
{
    int known = nvrtc->arch_list[0];
    for (const int *listed = nvrtc->arch_list; *listed && *listed <= arch; listed++)
        known = *listed;
    *out = (options){.nvrtc = nvrtc, .as_ptx = known != arch};
    snprintf(out->arch, sizeof out->arch, "-arch=%s_%d", out->as_ptx ? "compute" : "sm", known);
    out->list[out->count++] = out->arch;
    out->list[out->count++] = "--std=c++17";
    out->list[out->count++] = "--fmad=false";
    out->list[out->count++] = "-Xptxas=-v";
    /* NVRTC's own cache starts CUDA, which a later fork would not survive, and loses the log. */
    if (nvrtc->major * 100 + nvrtc->minor >= 1209)
        out->list[out->count++] = "--no-cache";
}

/* All that decides the binary, as text; NULL without memory. */
static char *cache_key(const options *chosen, const char *source)
{
    uint64_t hash = 0;
    for (int i = 0; i < lc_header_count; i++)
        hash = lc_hash_bytes(hash, lc_header_texts[i], strlen(lc_header_texts[i]) + 1);
    for (int i = 0; i < chosen->count; i++)
        hash = lc_hash_bytes(hash, chosen->list[i], strlen(chosen->list[i]) + 1);
    char *key;
    return asprintf(&key, "kernel %s NVRTC %d.%d %016" PRIx64 "\n%s", chosen->arch,
                    chosen->nvrtc->major, chosen->nvrtc->minor, hash, source) < 0
               ? NULL
               : key;
}

static bool unpack(lc_binary *binary)
{
    uint64_t image_size;
    const lc_bytes *bytes = &binary->bytes;
    if (bytes->size <= sizeof image_size)
        return false;
    size_t end = bytes->size - sizeof image_size;
    memcpy(&image_size, bytes->data + end, sizeof image_size);
    if (image_size >= end || bytes->data[end - 1] != 0)
        return false;
    binary->image = bytes->data;
    binary->log = (const char *)bytes->data + image_size;
    return true;
}

static lc_status refused(const options *chosen, nvrtcResult result, const char *log, lc_error *err)
{
    enum { OUT_OF_MEMORY = 1, NO_BUILTINS = 7 };
    const lc_nvrtc *nvrtc = chosen->nvrtc;
    if (result == OUT_OF_MEMORY)
        return lc_fail_memory(err);
    if (result == NO_BUILTINS)
        return lc_fail(err, LC_ERR_DEVICE, "%s needs libnvrtc-builtins.so.%d.%d beside it",
                       nvrtc->path, nvrtc->major, nvrtc->minor);
    return lc_fail(err, LC_ERR_DEVICE, "cannot compile a kernel (NVRTC error %u)\n%s", result, log);
}

/* Takes the image and the log from a program; `result` is what compiling it gave. */
static lc_status collect(const options *chosen, nvrtcProgram program, nvrtcResult result,
                         lc_binary *out, lc_error *err)
{
    const lc_nvrtc *nvrtc = chosen->nvrtc;
    size_t image_size = 0, log_size = 0;
    if (result == 0)
        result = (chosen->as_ptx ? nvrtc->ptx_size : nvrtc->cubin_size)(program, &image_size);
    nvrtcResult logged = nvrtc->log_size(program, &log_size);

    uint64_t trailer = image_size;
    size_t size = image_size + log_size + 1 + sizeof trailer;
    char *data = calloc(size, 1);
    if (!data)
        return lc_fail_memory(err);
    out->bytes = (lc_bytes){(uint8_t *)data, size};
    memcpy(data + size - sizeof trailer, &trailer, sizeof trailer);
    if (logged == 0)
        logged = nvrtc->log(program, data + image_size);
    if (result == 0)
        result = logged ? logged : (chosen->as_ptx ? nvrtc->ptx : nvrtc->cubin)(program, data);
    unpack(out);
    return result == 0 ? LC_OK : refused(chosen, result, data + image_size, err);
}

static lc_status compile(const options *chosen, const char *source, lc_binary *out, lc_error *err)
{
    const lc_nvrtc *nvrtc = chosen->nvrtc;
    nvrtcProgram program;
    nvrtcResult result = nvrtc->create(&program, source, "lucida.cu", lc_header_count,
                                       lc_header_texts, lc_header_names);
    if (result != 0)
        return refused(chosen, result, "", err);
    result = nvrtc->compile(program, chosen->count, chosen->list);
    lc_status status = collect(chosen, program, result, out, err);
    nvrtc->destroy(&program);
    if (status != LC_OK)
        lc_bytes_clear(&out->bytes);
    return status;
}

lc_status lc_compile(const lc_compile_request *request, lc_binary *out, lc_error *err)
{
    const lc_nvrtc *nvrtc;
    LC_TRY(lc_nvrtc_open(request->arch, request->driver_major, &nvrtc, err));
    options chosen;
    choose_options(nvrtc, request->arch, &chosen);
    char *key = cache_key(&chosen, request->source);
    if (!key)
        return lc_fail_memory(err);

    lc_status status = LC_OK;
    *out = (lc_binary){0};
    out->was_cached = lc_cache_get(key, &out->bytes) && unpack(out);
    if (!out->was_cached) {
        lc_bytes_clear(&out->bytes);
        status = compile(&chosen, request->source, out, err);
        if (status == LC_OK)
            lc_cache_put(key, out->bytes.data, out->bytes.size);
    }
    free(key);
    return status;
}

/* The number just before `label`, if that comes before `end`. */
static int number_before(const char *text, const char *end, const char *label)
{
    const char *at = strstr(text, label);
    if (!at || at > end)
        return 0;
    while (at > text && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return (int)strtol(at, NULL, 10);
}

lc_resources lc_binary_resources(const lc_binary *binary, const char *kernel)
{
    static const char heading[] = "Function properties for ";
    size_t length = strlen(kernel);
    for (const char *at = binary->log; (at = strstr(at, heading));) {
        at += strlen(heading);
        const char *used = strstr(at, "Used ");
        if (strncmp(at, kernel, length) != 0 || at[length] != '\n' || !used)
            continue;
        const char *end = strchrnul(used, '\n');
        return (lc_resources){number_before(used, end, " registers"),
                              number_before(used, end, " bytes smem"),
                              number_before(at, end, " bytes stack frame")};
    }
    return (lc_resources){0};
}
