#include "statistics/histogram.h"
#include "cpu/measure.h"
#include "skeletons/statistics/reduce.h"

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    enum { THREADS = 1024 };
    const lc_counting *counting = lc_pass_params(pass);
    int pixels = lc_run_length(pass, 1, 48, 64);
    int blocks = lc_configure_counting(pass, card, counting->counters, THREADS, pixels, config);
    lc_config_set(config, "METHOD", counting->method);
    config->stores_totals = lc_pass_before(pass)->type == LC_U8;
    bool has_room_for_two_runs = pixels * lc_cost_of(lc_pass_before(pass)).total <= 32;
    return lc_configure_strides(pass, pixels, has_room_for_two_runs, THREADS, blocks, config, err);
}

/* A thread's scratch memory. */
typedef struct {
    uint32_t pixels; /* that `counts` has taken */
    uint32_t counts[];
} tally;

static int counters_of_thread(const lc_pass *pass)
{
    const lc_counting *counting = lc_pass_params(pass);
    return counting->method == LC_BY_LEVEL ? lc_level_counters(pass)
                                           : counting->counters * lc_measured_channels(pass);
}

static lc_tiling choose_tiling(const lc_pass *pass)
{
    return lc_job_tiling(pass, sizeof(tally) + counters_of_thread(pass) * sizeof(uint32_t));
}

/* Empties a thread's counters into the result. Others may be doing so too, unless it `is_alone`. */
LC_INLINE void hand_over(const lc_worker *worker, bool is_alone)
{
    tally *own = (tally *)worker->scratch;
    uint64_t *totals = (uint64_t *)worker->target.address;
    int counters = counters_of_thread(worker->pass), results = worker->target.width / 2;
    for (const uint32_t *copy = own->counts; copy < own->counts + counters; copy += results) {
        for (int i = 0; i < results; i++) {
            if (is_alone)
                totals[i] += copy[i];
            else
                __atomic_fetch_add(totals + i, copy[i], __ATOMIC_RELAXED);
        }
    }
    if (!is_alone)
        memset(own, 0, sizeof *own + counters * sizeof *own->counts);
}

/* For i32 and f32. */
static void count_words(const lc_worker *worker, int x, int y, int n, uint32_t *counts)
{
    const lc_counting *counting = worker->params;
    const void *const *planes = lc_interpret(worker->before, x, y, n, NULL);
    int channels = lc_measured_channels(worker->pass);
    lc_type type = worker->input->type;
    for (int c = 0; c < channels; c++, counts += counting->counters) {
        unsigned picked[LC_CHUNK];
        LC_BEST(lc_measure_loops)
            ->pick_counters(picked, planes[c],
                            channels < worker->channels ? planes[channels] : NULL, type, counting,
                            c, n);
        for (int i = 0; i < n; i++)
            if (picked[i] < LC_NO_COUNTER)
                counts[picked[i]]++;
    }
}

static void run(const lc_worker *worker, lc_rect tile)
{
    tally *own = (tally *)worker->scratch;
    bool by_level = ((const lc_counting *)worker->params)->method == LC_BY_LEVEL;
    for (int y = tile.y; y < tile.y + tile.height; y++)
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK)
            (by_level ? lc_count_levels : count_words)(
                worker, x, y, LC_MIN(tile.x + tile.width - x, LC_CHUNK), own->counts);
    own->pixels += tile.width * tile.height;
    if (own->pixels > INT32_MAX)
        hand_over(worker, false);
}

static void merge_totals(const lc_worker *worker)
{
    hand_over(worker, true);
}

const lc_skeleton lc_skeleton_histogram = {
    .stores_itself = true,
    .accumulates = true,
    .cuda = &(const lc_cuda_skeleton){"statistics/histogram", configure},
    .cpu = &(const lc_cpu_skeleton){choose_tiling, run, merge_totals},
};
