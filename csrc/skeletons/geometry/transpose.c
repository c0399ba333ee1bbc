#include "skeletons/parts.h"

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

enum { SIDE = 64 };

static lc_tiling choose_tiling(const lc_pass *pass)
{
    return (lc_tiling){SIDE, 4 * SIDE, (SIDE + 1) * lc_pass_before(pass)->expr.output_count,
                       4 * SIDE};
}

static void run(const lc_worker *worker, lc_rect tile)
{
    int channels = worker->channels;
    for (int x = 0; x < tile.width; x++)
        lc_read_planes(worker, tile.y, tile.x + x, tile.height, (x + 1) * channels);
    for (int y = 0; y < tile.height; y++) {
        for (int c = 0; c < channels; c++) {
            lc_word *out = lc_plane(worker, c);
            const lc_word *column = (const lc_word *)lc_plane(worker, channels + c) + y;
            for (int x = 0; x < tile.width; x++)
                out[x] = column[x * channels * worker->stride];
        }
        lc_store_planes(worker, tile.x, tile.y + y, tile.width, 0);
    }
}

const lc_skeleton lc_skeleton_transpose = {
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/transpose", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
