/* The unpacking of TIFF strips and tiles. */
#include "decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_decode(&lc_format_tiff, data, size);
    return 0;
}
