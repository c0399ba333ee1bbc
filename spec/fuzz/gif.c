/* The GIF reader: giflib, and our checks and painting around it. */
#include "decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_decode(&lc_format_gif, data, size);
    return 0;
}
