/* The search for an orientation in an EXIF block. */
#include <assert.h>

#include "codec/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int orientation = lc_exif_orientation((lc_span){data, size});
    assert(orientation >= 1 && orientation <= 8);
    return 0;
}
