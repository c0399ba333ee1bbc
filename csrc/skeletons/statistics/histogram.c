#include "skeletons/statistics/reduce.h"

/* With more sweeps than this over a u16 image, counting in global memory is quicker. */
enum { MOST_SWEEPS = 5 };

static int counters_of(const lc_stage *input)
{
    return lc_types[input->type].levels * input->expr.output_count;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    int counters = counters_of(lc_pass_before(pass)), room = card->shared_per_block / 16 * 4;
    int copies = 32, sweeps = LC_DIV_UP(counters, room);
    while (copies > 1 && copies * counters > room)
        copies /= 2;
    int held = sweeps > MOST_SWEEPS ? 0 : LC_ROUND_UP(LC_DIV_UP(counters, sweeps), 4);
    config->launch.shared = LC_MAX(config->launch.shared, 4 * copies * held);
    lc_config_set(config, "COPIES", copies);
    lc_config_set(config, "HELD", held);
    /* Blocks of 1024 threads, with about 40 registers each besides their loads. */
    return lc_configure_reduction(pass, card, 1024, 40, config, err);
}

/* A thread's counters have only 16 bits, to stay in its caches. One that wraps round carries
 * straight into the result. */
typedef uint16_t __attribute__((may_alias)) short_counter;

static lc_tiling choose_tiling(const lc_pass *pass)
{
    lc_tiling tiling = lc_reduction_tiling(pass);
    tiling.plane_length = counters_of(lc_pass_before(pass)) / 2;
    return tiling;
}

LC_INLINE void count(const lc_worker *worker, const void *samples, lc_type type, int channels,
                     int n)
{
    short_counter *counts = (short_counter *)worker->scratch;
    for (ptrdiff_t i = 0; i < n * channels; i += channels) {
        for (int c = 0; c < channels; c++) {
            size_t v = type == LC_U8 ? ((const uint8_t *)samples)[i + c]
                                     : ((const uint16_t *)samples)[i + c];
            size_t index = (size_t)c * lc_types[type].levels + v;
            if (__builtin_expect(++counts[index] == 0, 0))
                __atomic_fetch_add((uint64_t *)worker->target.address + index, UINT16_MAX + 1,
                                   __ATOMIC_RELAXED);
        }
    }
}

/* Makes the number of channels a constant. */
LC_INLINE void count_pixels(const lc_worker *worker, const void *samples, lc_type type, int n)
{
    switch (worker->channels) {
    case 1: count(worker, samples, type, 1, n); break;
    case 2: count(worker, samples, type, 2, n); break;
    case 3: count(worker, samples, type, 3, n); break;
    default: count(worker, samples, type, 4, n);
    }
}

static void run(const lc_worker *worker, lc_rect tile)
{
    uint16_t samples[LC_CHUNK * LC_MAX_CHANNELS];
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            lc_interpret_into(worker->before, x, y, n, samples);
            if (worker->input->type == LC_U8)
                count_pixels(worker, samples, LC_U8, n);
            else
                count_pixels(worker, samples, LC_U16, n);
        }
    }
}

static void merge_totals(const lc_worker *worker)
{
    uint64_t *restrict totals = (uint64_t *)worker->target.address;
    const short_counter *counts = (const short_counter *)worker->scratch;
    for (int i = 0, counters = counters_of(worker->input); i < counters; i++)
        totals[i] += counts[i];
}

const lc_skeleton lc_skeleton_histogram = {
    .stores_itself = true,
    .accumulates = true,
    .cuda = &(const lc_cuda_skeleton){"statistics/histogram", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run, merge_totals},
};
