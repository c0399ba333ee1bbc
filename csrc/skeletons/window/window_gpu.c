#include "skeletons/parts.h"
#include "window/program.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)pass, (void)card, (void)config;
    return lc_fail_memory(err);
}

const lc_cuda_skeleton lc_window_cuda = {"window/window", configure};
