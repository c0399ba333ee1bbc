#include "cuda/headers.h"

#include <string.h>

#include "base/hash.h"
#include "base/shape.h"

/* The build writes kernel_files.h, with a line X(number, "name") for each file in kernels/. The
 * assembler copies each file in, and ends it with a zero. */
#define X(number, name)                                                                            \
    __asm__(".pushsection .rodata\nlc_text_" #number ": .incbin \"kernels/" name "\"\n"            \
            ".byte 0\n.popsection");                                                               \
    extern const char lc_text_##number[] __attribute__((visibility("hidden")));
#include "kernel_files.h"
#undef X

const char *const lc_header_names[] = {
#define X(number, name) name,
#include "kernel_files.h"
#undef X
};

const char *const lc_header_texts[] = {
#define X(number, name) lc_text_##number,
#include "kernel_files.h"
#undef X
};

const int lc_header_count = LC_COUNT(lc_header_names);

uint64_t lc_hash_texts(uint64_t seed, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++)
        seed = lc_hash_bytes(seed, texts[i], strlen(texts[i]) + 1);
    return seed;
}
