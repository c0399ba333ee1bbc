#include "ops/io/files.h"

const char *const lc_codec_names[] = {"cpu", "gpu", NULL};

lc_status lc_name_file(const char *path, lc_status status, lc_error *err)
{
    return status == LC_OK ? LC_OK : lc_fail(err, status, "%s: %s", path, err->message);
}
