/* The NPY reader. */
#include "decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_decode(&lc_format_npy, data, size);
    return 0;
}
