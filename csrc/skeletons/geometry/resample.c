/* A resize of both axes in one pass. */
#include "skeletons/geometry/resample.h"

#include "cuda/occupancy.h"

enum {
    THREADS = LC_RESAMPLE_THREADS,
    MOST_GROUPS = 256, /* in a tile */
    MOST_BAND = 128,   /* result rows */
    BATCH = 2,
    BATCH_BYTES = 32,
    THREE_BLOCKS = 168,   /* the most registers for three blocks on an SM */
    SPARE_REGISTERS = 40, /* for addresses, counters and the like */
};

static const lc_axis *axis_down(const lc_task *task)
{
    return task->table_source;
}

static const lc_axis *axis_across(const lc_task *task)
{
    return axis_down(task) + 1;
}

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    return lc_resize_footprint(axis_across(task), axis_down(task), result);
}

/* The most quads that the taps of so many adjacent groups lie in. */
static int quads_under(const lc_task *task, int groups)
{
    const lc_resample *params = task->params;
    return LC_DIV_UP(lc_axis_advance(axis_across(task), 4 * (groups - 1)), 4) + params->quads;
}

/* The shared memory of a block is in two parts: lines and records, and sets and bounds. */
static int tile_bytes(const lc_task *task, int groups)
{
    const lc_resample *params = task->params;
    int line = LC_LINE_SIZE(params->line_quads, task->shape.channels);
    return 16 * LC_RESAMPLE_LINES * line + 4 * groups * LC_RECORD_WORDS(params->quads);
}

static int band_bytes(const lc_task *task, int rows)
{
    const lc_resample *params = task->params;
    int sets = params->shrinks ? lc_axis_span(axis_down(task), rows) : rows;
    return 4 * ((sets + params->held_rows) * LC_SET_WORDS(params->held_rows) + rows +
                params->held_rows);
}

static bool tile_fits(const lc_task *task, int groups, int bytes)
{
    return quads_under(task, groups) <= ((const lc_resample *)task->params)->line_quads &&
           tile_bytes(task, groups) <= bytes;
}

static bool band_fits(const lc_task *task, int rows, int bytes)
{
    return band_bytes(task, rows) <= bytes;
}

/* The largest count from 1 to `most` that fits in so many bytes; 1 if none does. */
static int most_that_fit(bool (*fits)(const lc_task *, int, int), const lc_task *task, int most,
                         int bytes)
{
    int count = 1;
    for (int step = MOST_GROUPS; step > 0; step /= 2)
        if (count + step <= most && fits(task, count + step, bytes))
            count += step;
    return count;
}

/* The shared memory that a block may take, so that three fit on an SM of a large card. */
static int block_bytes(const lc_limits *limits)
{
    return LC_MAX(limits->shared_bytes / 3 - 1024, LC_STATIC_SHARED);
}

int lc_resample_most_groups(const lc_task *task, const lc_limits *limits)
{
    int for_band = band_bytes(task, ((const lc_resample *)task->params)->most_band);
    return most_that_fit(tile_fits, task, MOST_GROUPS, block_bytes(limits) - for_band);
}

int lc_resample_shared_bytes(const lc_task *task, int groups, int rows)
{
    return tile_bytes(task, groups) + band_bytes(task, rows);
}

/* Cuts the width into equal tiles, and limits the bands. A quarter of a block's shared memory is
 * for the band. */
static void choose_tile(lc_task *task, const lc_limits *limits)
{
    lc_resample *params = task->params;
    int bytes = block_bytes(limits);
    bool has_room = 16 * LC_RESAMPLE_LINES * THREADS * task->shape.channels <= bytes / 2;
    params->line_quads = has_room ? THREADS : THREADS / 2;
    params->most_band = most_that_fit(band_fits, task, MOST_BAND, bytes / 4);
    int all = LC_DIV_UP(task->area.width, 4);
    int most = lc_resample_most_groups(task, limits);
    int multiple = most >= 64 ? 8 : most >= 16 ? 2 : 1; /* so that tiles start on whole sectors */
    most = most / multiple * multiple;
    int groups = LC_ROUND_UP(LC_DIV_UP(all, LC_DIV_UP(all, most)), multiple);
    params->tile = 4 * groups;
    int step = (int)(axis_across(task)->length / axis_across(task)->result + 0.5) % 8;
    params->quad_step = LC_MAX(step & -step, 1);
}

static size_t measure_table(lc_task *task, const lc_limits *limits)
{
    lc_axis_part down = lc_part_down(task, axis_down(task));
    lc_axis_part across = lc_part_across(task, axis_across(task));
    size_t words = lc_resample_measure(task->params, &down, &across);
    choose_tile(task, limits);
    return words;
}

static void table_recipe(const lc_task *task, lc_table_recipe *recipe)
{
    lc_axis_part down = lc_part_down(task, axis_down(task));
    lc_axis_part across = lc_part_across(task, axis_across(task));
    lc_resample_recipe(task->params, &down, &across, recipe);
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_task *task = lc_pass_last_task(pass);
    const lc_resample *params = task->params;
    int going_down = lc_configure_down(pass, 4, BATCH, BATCH_BYTES, config);
    int going_along = 4 * task->shape.channels + 16 + lc_load_registers(&pass->after, 4);
    /* Squeezing the registers pays only where there is shared memory for a third block. */
    bool for_three =
        going_down <= LC_DOWN_REGISTERS && card->shared_per_block >= 3 * LC_STATIC_SHARED;
    int registers =
        LC_MIN(going_down + going_along + SPARE_REGISTERS, for_three ? THREE_BLOCKS : 255);
    lc_config_set(config, "LINE_QUADS", params->line_quads);
    lc_config_resident(config, card, THREADS, registers);

    /* Long bands reread fewer input rows. A box filter rereads none, so it gets short bands. */
    int most = params->held_rows > 1 ? params->most_band : LC_MIN(params->most_band, 32);
    int of_tile = tile_bytes(task, params->tile / 4);
    int blocks = lc_blocks_per_sm(card, THREADS, registers, of_tile + band_bytes(task, most));
    int across = LC_DIV_UP(pass->after.width, params->tile), height = pass->after.height;
    int band = lc_band_height(height, across, LC_MAX(blocks, 1) * card->sms, 1, most);
    config->band = band = LC_MIN(LC_ROUND_UP(band, LC_RESAMPLE_LINES), most);
    config->launch.shared = LC_MAX(config->launch.shared, of_tile + band_bytes(task, band));
    return lc_config_tiles(config, across, LC_DIV_UP(height, band), THREADS, err);
}

const lc_skeleton lc_skeleton_resample = {
    .footprint = footprint,
    .measure_table = measure_table,
    .table_recipe = table_recipe,
    .cuda = &(const lc_cuda_skeleton){"geometry/resample", configure},
    .cpu = &lc_cpu_resample,
};
