#include "skeletons/filters/resample_stencil.h"

#include "cuda/cuda.h"
#include "cuda/occupancy.h"
#include "filters/filter.h"
#include "skeletons/geometry/resample.h"

enum {
    THREADS = LC_RESAMPLE_THREADS,
    BATCH = 2,
    BATCH_BYTES = 32,
    SPARE_REGISTERS = 48, /* for addresses, counters and the like */
    RESIZE_ROWS = 7,      /* that the vertical filter holds in registers, at most */
    MOST_HELD = 180,      /* registers, for those rows and the window's */
};

static int channels_resized(const lc_pass *pass)
{
    return pass->steps[0].task->shape.channels;
}

/* The registers in which a lane's window keeps earlier rows. */
static int window_registers(const lc_pass *pass)
{
    const lc_stencil *stencil = pass->steps[1].task->params;
    int rows = (stencil->form == LC_SHARPEN ? 3 : 2) * stencil->window.y_radius;
    return rows * 4 * pass->steps[1].before.expr.output_count;
}

/* The rows that a lane filters horizontally at once. More rows share the reading of the weights,
 * but take more registers. */
static int rows_at_once(const lc_pass *pass)
{
    const lc_resample *params = lc_pass_params(pass);
    if (channels_resized(pass) == 1)
        return params->shrinks ? 2 : 4;
    return window_registers(pass) <= 32 ? 2 : 1;
}

static bool can_run(const lc_pass *pass)
{
    const lc_task *stencil = pass->steps[1].task;
    const lc_window *window = stencil->params;
    return LC_MAX(window->x_radius, window->y_radius) <= LC_RADIUS_AFTER_RESAMPLE &&
           stencil->area.x == stencil->input_area.x &&
           ((const lc_resample *)lc_pass_params(pass))->combine == LC_SUM &&
           RESIZE_ROWS * 4 * channels_resized(pass) + window_registers(pass) <= MOST_HELD;
}

/* The bytes of the narrowest sample between the two steps, which is what two passes would store. */
static int sample_size_between(const lc_pass *pass)
{
    int size = 4;
    for (const lc_task *task = pass->steps[1].task->inputs[0];
         task != pass->steps[0].task && task->input_count > 0; task = task->inputs[0])
        size = LC_MIN(size, lc_types[task->shape.type].size);
    return size;
}

static bool has_long_stage(const lc_pass *pass)
{
    for (int s = 0; s <= pass->step_count; s++)
        if (lc_cost_of(lc_pass_stage(pass, s)).instructions > LC_SHORT_STAGE)
            return true;
    return false;
}

/* The least scale at which one pass was faster than two on an H100; infinity if there is none. One
 * pass saves writing and reading the resized image, but fewer of its warps fit on an SM. So it wins
 * where that image is much of the traffic, and there is little arithmetic. */
static double least_scale(const lc_pass *pass)
{
    const lc_stencil *stencil = pass->steps[1].task->params;
    int radius = LC_MAX(stencil->window.x_radius, stencil->window.y_radius);
    int size = sample_size_between(pass), channels = channels_resized(pass);
    if (size == 1 || stencil->window.combine != LC_SUM || (stencil->form == LC_DENSE && radius > 1))
        return INFINITY;
    if (size == 4 && lc_types[pass->after.type].size == 4 && !has_long_stage(pass))
        return channels == 1 ? 0.5 : 0.75;
    return channels == 1 || (channels <= 3 && radius == 1) ? 1.2 : INFINITY;
}

bool lc_resample_stencil_pays(const lc_pass *pass)
{
    const lc_axis *axes = pass->steps[0].task->table_source;
    double scale = LC_MIN(axes[0].result / axes[0].length, axes[1].result / axes[1].length);
    return can_run(pass) && scale >= least_scale(pass);
}

/* A lane's registers for all but the vertical filter: the window, the horizontal sums and their
 * samples, and the loads of the last two stages. */
static int registers_along(const lc_pass *pass)
{
    return window_registers(pass) + 8 * rows_at_once(pass) * channels_resized(pass) +
           lc_load_registers(&pass->steps[1].before, 4) + lc_load_registers(&pass->after, 4);
}

lc_status lc_configure_resample_stencil(const lc_pass *pass, const lc_card *card, lc_config *config,
                                        lc_error *err)
{
    const lc_task *resize = pass->steps[0].task;
    const lc_resample *params = resize->params;
    int registers = lc_configure_down(pass, 4, BATCH, BATCH_BYTES, config) + registers_along(pass) +
                    SPARE_REGISTERS;
    registers = LC_MIN(registers, 255);
    config->kernel = "filters/resample_stencil";
    lc_config_set(config, "LINE_QUADS", params->line_quads);
    lc_config_set(config, "ROWS_AT_ONCE", rows_at_once(pass));
    lc_config_resident(config, card, THREADS, registers);

    /* The block resizes one more group on each side of its tile. */
    lc_limits limits = lc_card_limits(card);
    int most = LC_MIN(lc_resample_most_groups(resize, &limits) - 2, THREADS / 32 * LC_STRIP_GROUPS);
    int all = LC_DIV_UP(pass->after.width, 4), across = LC_DIV_UP(all, most);
    int groups = LC_DIV_UP(all, across) + 2;

    int overlap = 2 * ((const lc_window *)pass->steps[1].task->params)->y_radius;
    int most_rows = params->most_band, height = pass->after.height;
    int blocks = lc_blocks_per_sm(card, THREADS, registers,
                                  lc_resample_shared_bytes(resize, groups, most_rows));
    int band =
        lc_band_height(height, across, LC_MAX(blocks, 1) * card->sms, 1, most_rows - overlap);
    int rows = LC_MIN(LC_ROUND_UP(band + overlap, LC_RESAMPLE_LINES), most_rows);
    config->band = rows - overlap;
    config->launch.shared =
        LC_MAX(config->launch.shared, lc_resample_shared_bytes(resize, groups, rows));
    return lc_config_tiles(config, across, LC_DIV_UP(height, config->band), THREADS, err);
}
