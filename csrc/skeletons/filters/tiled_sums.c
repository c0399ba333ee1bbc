/* A separable sum of middle radius, in one pass. Its params are an lc_stencil, and its sums are
 * those that the stencil would take, so the two share a CPU version. */
#include "skeletons/filters/tiled_sums.h"

#include "cuda/cuda.h"
#include "skeletons/filters/filters.h"

enum {
    RUN = LC_TILED_SUMS_RUN,
    REGISTERS = 128,
    LONGEST_STAGE = 48, /* instructions for a group of pixels, if the stage is to be unrolled */
};

static int shared_bytes(int threads)
{
    return (threads + 1) * RUN * 4 * (int)sizeof(float);
}

/* A tile should have 256 columns or more, so that its overlap with the next costs little. But an SM
 * must hold two blocks, so that one can work while the other waits at a barrier. 160 threads are
 * the most that fit in 48 KiB. */
static int threads_for(const lc_limits *limits, int channels)
{
    return channels <= 2 ? 128 : 2 * shared_bytes(256) <= limits->shared_bytes ? 256 : 160;
}

/* Half of a tile's columns may overlap, and then two passes are as quick. */
int lc_tiled_sums_radius(const lc_limits *limits, int channels)
{
    return LC_MIN(4 / channels * threads_for(limits, channels) / 4, LC_TILED_SUMS_RADIUS);
}

/* The pixels that a thread stores at once. It reads them as whole vectors of floats, and more than
 * three of those conflict in shared memory. It stores whole words, and with two or four vectors a
 * warp's stores would each fill only part of a sector. */
static int pixels_for(int channels, int stored_bytes)
{
    int pixels = 4;
    while ((pixels * channels > 12 || pixels * stored_bytes % 32 == 0) &&
           pixels / 2 * channels % 4 == 0 && pixels / 2 * stored_bytes % 4 == 0 && pixels > 1)
        pixels /= 2;
    return pixels;
}

/* Whether unrolling the stage would make the compile slow. A load, a quotient or a root takes the
 * compiler far longer than other instructions do. */
static bool is_long(const lc_stage *stage, int group)
{
    enum { SLOW = 8 };
    int instructions = lc_cost_of(stage).instructions + SLOW * LC_MAX(stage->load_count - 1, 0);
    for (int i = 0; i < stage->expr.count; i++)
        if (stage->expr.code[i].opcode == LC_DIV || stage->expr.code[i].opcode == LC_SQRT)
            instructions += SLOW;
    return group * instructions > LONGEST_STAGE;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_stage *before = lc_pass_before(pass), *after = &pass->after;
    lc_limits limits = lc_card_limits(card);
    int channels = before->expr.output_count, group = 4 / channels;
    int threads = threads_for(&limits, channels);
    int pixels = pixels_for(channels, lc_stored_bytes(pass));
    const lc_stencil *stencil = lc_pass_params(pass);
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "TWO_AXES", stencil->form == LC_TWO_AXES);
    lc_config_set(config, "SKIPS_ZEROS", stencil->insets && !stencil->window.finite);
    lc_config_set(config, "LONG_BEFORE", is_long(before, group));
    lc_config_set(config, "LONG_AFTER", is_long(after, group));
    config->item_bytes = pixels * lc_stored_bytes(pass);
    config->launch.shared = LC_MAX(config->launch.shared, shared_bytes(threads));
    int loads = 2 * group * lc_load_registers(before, 1);
    lc_config_resident_sharing(config, card, threads, LC_MAX(REGISTERS, 4 * RUN + 36 + loads),
                               shared_bytes(threads));
    int width = lc_tiled_sums_width(group * threads, stencil->window.x_radius);
    return lc_config_tiles(config, LC_DIV_UP(after->width, width), LC_DIV_UP(after->height, RUN),
                           threads, err);
}

const lc_skeleton lc_skeleton_tiled_sums = {
    .footprint = lc_window_footprint,
    .cuda = &(const lc_cuda_skeleton){"filters/tiled_sums", configure},
    .cpu = &lc_cpu_stencil,
};
