/* The BMP reader, with its run lengths. */
#include "decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_decode(&lc_format_bmp, data, size);
    return 0;
}
