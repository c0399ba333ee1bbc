/* A cache entry, from its file to a kernel's resources. The input is tried as a whole entry, and
 * again as the value in a sound one, since no fuzzer guesses a checksum. */
#include <assert.h>

#include "base/hash.h"
#include "cuda/compile.c" /* NOLINT(bugprone-suspicious-include): for unpack */

static const char key[] = "key";

/* Takes `entry`. Returns whether it was a hit. */
static bool read_entry(lc_bytes entry)
{
    lc_binary binary = {.bytes = entry};
    bool hit = lc_cache_unwrap(key, &binary.bytes);
    if (hit && unpack(&binary)) {
        size_t texts = strlen(binary.log) + strlen(binary.symbol) + strlen(binary.ptx);
        assert(binary.image_size + texts < binary.bytes.size);
        lc_binary_resources(&binary, binary.symbol);
    }
    lc_bytes_clear(&binary.bytes);
    return hit;
}

static lc_bytes after_gap(size_t gap, const uint8_t *data, size_t size)
{
    lc_bytes bytes = {malloc(gap + size), gap + size};
    memcpy(bytes.data + gap, data, size);
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_entry(after_gap(0, data, size));

    uint64_t sum;
    lc_bytes sound = after_gap(sizeof sum + sizeof key, data, size);
    memcpy(sound.data + sizeof sum, key, sizeof key);
    sum = lc_hash_bytes(0, sound.data + sizeof sum, sound.size - sizeof sum);
    memcpy(sound.data, &sum, sizeof sum);
    bool hit = read_entry(sound);
    assert(hit);
    return 0;
}
