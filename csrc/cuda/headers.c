#include "cuda/headers.h"

#include <string.h>

#include "base/hash.h"
#include "base/shape.h"

/* The Makefile defines LC_KERNEL_FILES as X(identifier, "name") for each file. */
#define X(id, name)                                                                                \
    __asm__(".pushsection .rodata\nlc_text_" #id ": .incbin \"kernels/" name "\"\n"                \
            ".byte 0\n.popsection");                                                               \
    extern const char lc_text_##id[] __attribute__((visibility("hidden")));
LC_KERNEL_FILES
#undef X

#define X(id, name) name,
const char *const lc_header_names[] = {LC_KERNEL_FILES};
#undef X

#define X(id, name) lc_text_##id,
const char *const lc_header_texts[] = {LC_KERNEL_FILES};

const int lc_header_count = LC_COUNT(lc_header_names);

uint64_t lc_hash_texts(uint64_t seed, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++)
        seed = lc_hash_bytes(seed, texts[i], strlen(texts[i]) + 1);
    return seed;
}
