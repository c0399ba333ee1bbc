#include "cuda/headers.h"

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
