/* Turns a program into a "cubin": writes it out, runs device/compile, and caches the result. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

/* The folder that holds this library. */
static char home[PATH_MAX];

__attribute__((constructor)) static void find_home(void)
{
    Dl_info library;
    if (!dladdr(home, &library) || !realpath(library.dli_fname, home))
        abort();
    *strrchr(home, '/') = '\0';
}

char *standin_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    return text;
}

void standin_append(strings *list, char *item)
{
    char **items = realloc(list->items, (list->count + 2) * sizeof *items);
    if (!items)
        abort();
    items[list->count++] = item;
    items[list->count] = NULL;
    list->items = items;
}

void standin_clear(strings *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}

/* Puts the file after `gap` spare bytes; empty if it cannot be read. */
static blob read_file(const char *folder, const char *name, size_t gap)
{
    char *path = standin_format("%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (file < 0)
        return (blob){0};
    struct stat status;
    size_t size = fstat(file, &status) ? 0 : status.st_size;
    blob content = {standin_alloc(gap + size + 1), gap + size};
    if (!size || read(file, content.bytes + gap, size) != (ssize_t)size) {
        free(content.bytes);
        content = (blob){0};
    }
    close(file);
    return content;
}

/* Makes the folders on the way. A file that cannot be written shows in the compiler's log. */
static FILE *create(const char *folder, const char *name)
{
    char *path = standin_format("%s/%s", folder, name);
    for (char *slash = path + strlen(folder); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    free(path);
    return file;
}

static void write_headers(const program *unit, const char *folder)
{
    for (int i = 0; i < unit->headers.count; i++) {
        FILE *file = create(folder, unit->header_names.items[i]);
        if (!file)
            continue;
        if (!strcmp(basename(unit->header_names.items[i]), "ptx.cuh"))
            fprintf(file, "#include \"%s/device/ptx.cuh\"\n", home);
        else
            fputs(unit->headers.items[i], file);
        fclose(file);
    }
}

static void write_source(const program *unit, const char *folder)
{
    FILE *file = create(folder, "standin-main.cu");
    if (!file)
        return;
    fputs("#line 1 \"", file);
    for (const char *c = unit->name; *c; c++)
        fprintf(file, "\\%03o", (unsigned char)*c);
    fprintf(file, "\"\n%s\n\n", unit->source);
    for (int i = 0; i < unit->expressions.count; i++)
        fprintf(file, "static int standin_named_%d = standin::enrol(\"%s\", %s);\n", i,
                unit->lowered.items[i], unit->expressions.items[i]);
    fclose(file);
}

/* The compiler gets a bare environment: under the preloaded sanitizer it would crawl. */
static void run_compiler(const program *unit, const char *folder)
{
    strings command = {0}, environment = {0};
    standin_append(&command, standin_format("%s/device/compile", home));
    standin_append(&command, standin_format("%s", folder));
    for (int i = 0; i < unit->flags.count; i++)
        standin_append(&command, standin_format("%s", unit->flags.items[i]));
    const char *path = getenv("PATH");
    standin_append(&environment, standin_format("PATH=%s", path ? path : "/usr/bin:/bin"));
    standin_append(&environment, standin_format("TMPDIR=%s", folder));
    standin_append(&environment, standin_format("LUA=%s", STANDIN_LUA));
    pid_t child;
    if (!posix_spawn(&child, command.items[0], NULL, NULL, command.items, environment.items))
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    standin_clear(&command);
    standin_clear(&environment);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return standin_hash(hash, text, strlen(text) + 1);
}

/* STANDIN_STAMP is a checksum of the stand-in's own sources. */
static uint64_t cache_key(const program *unit)
{
    uint64_t hash = hash_text(hash_text(STANDIN_STAMP, unit->name), unit->source);
    const strings *lists[] = {&unit->header_names, &unit->headers, &unit->expressions,
                              &unit->flags};
    for (size_t i = 0; i < sizeof lists / sizeof(strings *); i++) {
        for (int j = 0; j < lists[i]->count; j++)
            hash = hash_text(hash, lists[i]->items[j]);
        hash = hash_text(hash, "");
    }
    return hash;
}

/* Works in a folder inside the cache, so that the result arrives there by rename. */
static void compile_into(program *unit, const char *cache, const char *entry)
{
    mkdir(cache, 0777);
    char *folder = standin_format("%s/work-XXXXXX", cache);
    if (mkdtemp(folder)) {
        write_headers(unit, folder);
        write_source(unit, folder);
        run_compiler(unit, folder);
        char *from = standin_format("%s/standin.so", folder);
        char *to = standin_format("%s/%s", cache, entry);
        if (rename(from, to))
            unit->log = read_file(folder, "standin.log", 0);
        free(from);
        free(to);
        if (!standin_debugging())
            nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    } else {
        unit->log.bytes = standin_format("stand-in: cannot write in %s\n", cache);
        unit->log.size = strlen(unit->log.bytes);
    }
    free(folder);
}

bool standin_build(program *unit)
{
    if (__asan_poison_memory_region)
        standin_append(&unit->flags, standin_format("-fsanitize=address"));
    if (standin_debugging())
        standin_append(&unit->flags, standin_format("-g"));
    const char *chosen = getenv("STANDIN_CACHE");
    char *cache = chosen ? standin_format("%s", chosen) : standin_format("%s/cache", home);
    char entry[32];
    snprintf(entry, sizeof entry, "%016llx.so", (unsigned long long)cache_key(unit));

    image_header header = {.magic = IMAGE_MAGIC};
    unit->cubin = read_file(cache, entry, sizeof header);
    if (!unit->cubin.bytes) {
        compile_into(unit, cache, entry);
        unit->cubin = read_file(cache, entry, sizeof header);
    }
    free(cache);
    if (!unit->cubin.bytes)
        return false;
    header.size = unit->cubin.size - sizeof header;
    header.checksum = standin_hash(header.size, unit->cubin.bytes + sizeof header, header.size);
    memcpy(unit->cubin.bytes, &header, sizeof header);
    return true;
}
