/* The check that a JPEG must pass before a GPU sees it. */
#include "codec/codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lc_is_sound_baseline(data, size);
    return 0;
}
