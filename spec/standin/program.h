/* An NVRTC program, and how the stand-in builds one. */
#ifndef STANDIN_PROGRAM_H
#define STANDIN_PROGRAM_H

#include <nvrtc.h>

#include "standin.h"

/* Owned strings, followed by NULL. */
typedef struct {
    char **items;
    int count;
} strings;

/* Owned bytes, followed by a zero that `size` leaves out. */
typedef struct {
    char *bytes;
    size_t size;
} blob;

typedef struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier)
    char *name, *source;
    strings header_names, headers, expressions, lowered, flags;
    blob log, cubin;
    bool compiled, ptx_only;
} program;

/* Aborts when there is no memory. */
char *standin_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Takes `item`. */
void standin_append(strings *list, char *item);
void standin_clear(strings *list);

/* Sets `cubin`, from the cache or the host's compiler, or else sets `log` and returns false. */
bool standin_build(program *unit);

#endif
