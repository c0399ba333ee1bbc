/* The skeleton of kernels/objects/paint.cuh. Its input is a forest, which it reads by itself. */
#include "cpu/streaming.h"
#include "skeletons/objects/objects.h"

enum { THREADS = 256 };

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_forest_params *p = lc_pass_params(pass);
    int stored = lc_stored_bytes(pass);
    int pixels = lc_pixels_of_stage(&pass->after, stored == 1 ? 16 : stored == 2 ? 8 : 4);
    lc_config_set(config, "NUMBERED", p->is_numbered);
    lc_config_set(config, "PIXELS", pixels);
    config->item_bytes = pixels * stored;
    lc_config_resident(config, card, THREADS, lc_stage_is_verbatim(&pass->after) ? 32 : 80);
    return lc_config_tiles(config, LC_DIV_UP(p->words, THREADS), 1, THREADS, err);
}

#define BIT(i) (1u << (i))
#define EIGHT_BITS(i)                                                                              \
    BIT(i), BIT(i + 1), BIT(i + 2), BIT(i + 3), BIT(i + 4), BIT(i + 5), BIT(i + 6), BIT(i + 7)
static const unsigned each_bit[32] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)};

/* Writes a word's 32 labels, and may spoil the next 32. Each new label is written from its run's
 * start onwards, whatever the run's length, which needs no branch. */
static inline void write_labels(lc_forest forest, unsigned word, unsigned *labels)
{
    unsigned bits = forest.bits[word], id = 16 * word, last_parent = LC_SEED;
    for (unsigned starts = lc_run_starts(bits); starts != 0; starts &= starts - 1, id++) {
        unsigned parent = *lc_parent_of(forest.parents, id);
        if (parent == last_parent)
            continue;
        last_parent = parent;
        unsigned number = lc_number_of(forest, lc_root_of(forest, parent));
        unsigned *run = labels + __builtin_ctz(starts);
        for (int i = 0; i < 32; i++)
            run[i] = number;
    }
    for (int i = 0; i < 32; i++)
        labels[i] &= -(unsigned)((bits & each_bit[i]) != 0);
}

static inline void write_kept_bytes(unsigned kept, uint8_t *bytes)
{
    for (int i = 0; i < 32; i += 8) {
        uint64_t spread = (kept >> i & 255) * 0x0101010101010101u & 0x8040201008040201u;
        uint64_t eight = ((spread + 0x7f7f7f7f7f7f7f7fu) >> 7 & 0x0101010101010101u) * 255;
        memcpy(bytes + i, &eight, sizeof eight);
    }
}

static inline void write_kept_floats(unsigned kept, unsigned *floats)
{
    for (int i = 0; i < 32; i++)
        floats[i] = kept & each_bit[i] ? lc_bits(255) : 0;
}

/* If nothing follows in the pass, a chunk is made as it is to lie in memory. */
static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_forest_params *p = worker->params;
    lc_forest forest = lc_forest_at(lc_load_source(worker->input->loads).address, p);
    bool is_final = lc_stage_is_verbatim(&worker->pass->after);
    int size = lc_stored_bytes(worker->pass);
    unsigned *chunk = lc_plane(worker, 0);
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            for (unsigned i = 0, word = y * p->across + x / 32; i < (unsigned)n; i += 32, word++) {
                if (p->is_numbered)
                    write_labels(forest, word, chunk + i);
                else if (is_final)
                    write_kept_bytes(lc_seeded_bits(forest, word), (uint8_t *)chunk + i);
                else
                    write_kept_floats(lc_seeded_bits(forest, word), chunk + i);
            }
            uint8_t *out = lc_result_pixel(worker, x, y);
            if (!is_final)
                lc_store_planes(worker, x, y, n, 0);
            else if (lc_gains_by_streaming(out, (size_t)p->width * p->height * size))
                lc_stream(out, (const uint8_t *)chunk, (size_t)n * size);
            else
                memcpy(out, chunk, (size_t)n * size);
        }
    }
    lc_finish_streaming();
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_row_tiling(pass);
    return (lc_tiling){tiling.width, tiling.height, 1, LC_CHUNK + 32};
}

const lc_skeleton lc_skeleton_paint = {
    .reads_stored_input = true,
    .cuda = &(const lc_cuda_skeleton){"objects/paint", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run},
};
