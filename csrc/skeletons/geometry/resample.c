#include "skeletons/geometry/resample.h"

#include "skeletons/geometry/axis.h"

static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_axis *axes = task->table_source;
    int left, right, top, bottom;
    lc_axis_footprint(&axes[0], result.x, result.width, &left, &right);
    lc_axis_footprint(&axes[1], result.y, result.height, &top, &bottom);
    return (lc_rect){left, top, right - left, bottom - top};
}

enum {
    THREADS = 128,
    MOST_INPUT_ROWS = 320, /* in a band */
    SPARE_REGISTERS = 40,  /* for addresses, counters and the like */
};

/* The most result rows in a band. Long bands reread fewer input rows. A box filter rereads none, so
 * it gets short bands. */
static int longest_band(const lc_resample *params)
{
    int input_rows = params->held_rows > 1 ? MOST_INPUT_ROWS : MOST_INPUT_ROWS / 16;
    return (int)LC_MAX(LC_MIN(input_rows / (double)params->rows_per_row, 128), 1);
}

/* The bytes of `shared_table` in the kernel: a record for each result column; and when shrinking,
 * the weights of each input row and the end of each result row. */
static int shared_table_bytes(const lc_task *task, int band)
{
    const lc_resample *params = task->params;
    int bytes = 16 * params->tile * LC_RESAMPLE_RECORD(params->groups),
        rows = band + params->held_rows;
    int input_rows = (int)LC_MIN(rows * (double)params->rows_per_row + 2, task->input_area.height);
    return bytes +
           (params->shrinks ? 4 * (input_rows * LC_ROUND_UP(params->held_rows, 4) + rows) : 0);
}

int lc_resample_most_shared(const lc_task *task)
{
    int channels = task->shape.channels, two_lines = 2 * 4 * channels * LC_RESAMPLE_SPAN(channels);
    return two_lines + shared_table_bytes(task, longest_band(task->params));
}

/* Whether a stage gives the bytes of one image as they are. */
static bool gives_raw_bytes(const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    const lc_task *image = stage->load_count == 1 ? stage->loads[0].image : NULL;
    if (!image || image->shape.type != LC_U8 || lc_compiled_dx(stage->loads) != 1 ||
        image->shape.channels != expr->output_count)
        return false;
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction instruction = expr->code[expr->outputs[c]];
        if (instruction.opcode != LC_INPUT || instruction.arg[1] != c)
            return false;
    }
    return true;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    const lc_resample *params = lc_pass_params(pass);
    const lc_stage *before = lc_pass_before(pass);
    int channels = before->expr.output_count, run = LC_RESAMPLE_RUN(channels);
    int loads = lc_load_registers(before, run), pixels = params->stores_vectors ? 4 : 1;
    bool in_batches = params->shrinks && !params->stores_vectors && loads <= 8 &&
                      lc_cost_of(before).instructions <= LC_SHORT_STAGE;
    config->item_bytes = run * lc_cost_of(before).widest;
    lc_config_set(config, "SHRINKS", params->shrinks);
    lc_config_set(config, "RAW_BYTES", params->shrinks && gives_raw_bytes(before));
    lc_config_set(config, "HELD_ROWS", params->held_rows);
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "AHEAD", in_batches ? 4 : 1);
    lc_config_set(config, "FINITE", params->finite);

    /* The registers of the vertical filter, and then of the horizontal one. */
    int going_down = (params->held_rows + 1) * run * channels; /* the held rows, and one more */
    int going_along = (4 + params->shrinks) * (pixels - 1) * channels; /* four taps and a total */
    int blocks = lc_config_resident(config, card, THREADS,
                                    going_down + going_along + loads +
                                        lc_load_registers(&pass->after, pixels) + SPARE_REGISTERS);
    int across = LC_DIV_UP(pass->after.width, params->tile), height = pass->after.height;
    int most = longest_band(params);
    int band = config->band =
        lc_band_height(height, across, blocks, LC_MIN(params->held_rows, most), most);
    config->launch.shared =
        LC_MAX(config->launch.shared, shared_table_bytes(lc_pass_last_task(pass), band));
    return lc_config_tiles(config, across, LC_DIV_UP(height, band), THREADS, err);
}

const lc_skeleton lc_skeleton_resample = {
    .footprint = footprint,
    .measure_table = lc_resample_measure,
    .table_recipe = lc_resample_recipe,
    .cuda = &(const lc_cuda_skeleton){"geometry/resample", configure},
    .cpu = &lc_cpu_resample,
};
