/* One level of a wavelet transform, and of its inverse. */
#include "wavelets/lifting.h"
#include "skeletons/filters/strip.h"

extern const lc_cpu_skeleton lc_cpu_dwt, lc_cpu_idwt;

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    int wavelet = ((const lc_lifting *)lc_pass_params(pass))->wavelet,
        steps = LC_LIFTING_STEPS(wavelet);
    lc_config_set(config, "WAVELET", wavelet);
    lc_config_set(config, "HORIZONTAL", lc_pass_before(pass)->width > 1);
    lc_config_set(config, "VERTICAL", lc_pass_before(pass)->height > 1);
    bool is_long = steps > 2;
    lc_strip_window window = {.x_radius = steps,
                              .rows = steps + 4,
                              .instructions = 4 * steps,
                              .run_bytes =
                                  is_long && lc_pass_skeleton(pass) == &lc_skeleton_dwt ? 32 : 16,
                              .band = is_long ? 48 : 8,
                              .in_pairs = true};
    return lc_configure_strip(pass, card, &window, config, err);
}

static lc_status configure_inverse(const lc_pass *pass, const lc_card *card, lc_config *config,
                                   lc_error *err)
{
    lc_config_set(config, "HAS_LOW", lc_pass_last_task(pass)->input_count > 1);
    return configure(pass, card, config, err);
}

const lc_skeleton lc_skeleton_dwt = {
    .stores_itself = true,
    .cuda = &(const lc_cuda_skeleton){"wavelets/dwt", configure},
    .cpu = &lc_cpu_dwt,
};

const lc_skeleton lc_skeleton_idwt = {
    .reads_unaligned = true,
    .cuda = &(const lc_cuda_skeleton){"wavelets/idwt", configure_inverse},
    .cpu = &lc_cpu_idwt,
};
