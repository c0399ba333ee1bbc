#include "skeletons/parts.h"

extern const lc_cpu_skeleton lc_cpu_transpose;

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    (void)task;
    return (lc_rect){result.y, result.x, result.height, result.width};
}

enum { SPARE_REGISTERS = 40 }; /* for addresses, counters and the like */

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    enum { THREADS = 256, BREADTH = 64 };
    int channels = lc_pass_before(pass)->expr.output_count,
        instructions = lc_cost_of(lc_pass_before(pass)).instructions;
    int words = LC_DIV_UP(channels * lc_types[lc_pass_before(pass)->type].size, 4);
    /* A tile takes at most 32 KiB of shared memory, padding aside. A thread takes the fewest pixels
     * that fill 16-byte stores, within limits on bytes and unrolled instructions. */
    int length = words == 1 ? 128 : words == 2 ? 64 : 32, pixels = 1;
    while (pixels * lc_stored_bytes(pass) % 16 != 0 && 2 * pixels * lc_widest_bytes(pass) <= 48 &&
           2 * pixels * (instructions + lc_cost_of(&pass->after).instructions) <= 1024 &&
           2 * pixels * THREADS <= BREADTH * length)
        pixels *= 2;
    /* Unroll the loading loop to keep more loads in flight, in up to 32 registers. */
    int loads = lc_load_registers(lc_pass_before(pass), pixels), unroll = 1;
    while (instructions <= LC_SHORT_STAGE && 2 * unroll * loads <= 32 &&
           2 * unroll * pixels * THREADS <= BREADTH * length)
        unroll *= 2;
    config->item_bytes = pixels * lc_widest_bytes(pass);
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "LENGTH", length);
    lc_config_set(config, "UNROLL", unroll);
    lc_config_resident(config, card, THREADS,
                       SPARE_REGISTERS + unroll * loads + lc_load_registers(&pass->after, pixels));
    return lc_config_tiles(config, LC_DIV_UP(pass->after.width, length),
                           LC_DIV_UP(pass->after.height, BREADTH), THREADS, err);
}

const lc_skeleton lc_skeleton_transpose = {
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/transpose", configure},
    .cpu = &lc_cpu_transpose,
};
