#include "skeletons/filters/resample_stencil.h"

#include "cuda/cuda.h"
#include "cuda/occupancy.h"
#include "skeletons/geometry/resample.h"
#include <stdlib.h>
static int knob(const char *n, int d)
{
    return getenv(n) ? atoi(getenv(n)) : d;
}

enum {
    THREADS = LC_RESAMPLE_THREADS,
    BATCH = 2,
    BATCH_BYTES = 32,
    SPARE_REGISTERS = 48, /* for addresses, counters and the like */
};

/* The rows that a lane filters horizontally at once. */
static int rows_at_once(const lc_pass *pass)
{
    int channels = pass->steps[0].task->shape.channels;
    return knob("J_ROWS", channels == 1 ? 4 : channels == 2 ? 2 : 1);
}

/* A lane's registers for all but the vertical filter: the window's rows, the horizontal sums, and
 * the loads of the last two stages. */
static int registers_along(const lc_pass *pass)
{
    const lc_step *stencil = &pass->steps[1];
    const lc_stencil *params = stencil->task->params;
    int rows = (params->form == LC_SHARPEN ? 3 : 2) * params->window.y_radius;
    return 4 * rows * stencil->before.expr.output_count +
           8 * rows_at_once(pass) * pass->steps[0].task->shape.channels +
           lc_load_registers(&stencil->before, 4) + lc_load_registers(&pass->after, 4);
}

bool lc_resample_stencil_pays(const lc_pass *pass, const lc_limits *limits)
{
    const lc_task *resize = pass->steps[0].task, *stencil = pass->steps[1].task;
    const lc_window *window = stencil->params;
    const lc_axis *axes = resize->table_source;
    (void)limits;
    if (LC_MAX(window->x_radius, window->y_radius) > LC_RADIUS_AFTER_RESAMPLE ||
        stencil->area.x != stencil->input_area.x ||
        ((const lc_resample *)resize->params)->combine != LC_SUM)
        return false;
    return knob("J_ON", 1) && axes[0].length <= 4.5 * axes[0].result &&
           axes[1].length <= 4.5 * axes[1].result;
}

lc_status lc_configure_resample_stencil(const lc_pass *pass, const lc_card *card, lc_config *config,
                                        lc_error *err)
{
    const lc_task *resize = pass->steps[0].task;
    const lc_resample *params = resize->params;
    int registers = lc_configure_down(pass, 4, BATCH, BATCH_BYTES, config) + registers_along(pass) +
                    SPARE_REGISTERS;
    registers = knob("J_REGS", registers);
    config->kernel = "filters/resample_stencil";
    lc_config_set(config, "LINE_QUADS", params->line_quads);
    lc_config_set(config, "ROWS_AT_ONCE", rows_at_once(pass));
    lc_config_resident(config, card, THREADS, LC_MIN(registers, 255));

    /* A tile is best a whole number of strips. The block resizes one more group on each side. */
    lc_limits limits = lc_card_limits(card);
    int most = LC_MIN(lc_resample_most_groups(resize, &limits) - 2, THREADS / 32 * LC_STRIP_GROUPS);
    if (most > LC_STRIP_GROUPS && knob("J_WHOLE", 1))
        most -= most % LC_STRIP_GROUPS;
    int all = LC_DIV_UP(pass->after.width, 4), across = LC_DIV_UP(all, most);
    int groups = LC_DIV_UP(all, across) + 2;

    int overlap = 2 * ((const lc_window *)pass->steps[1].task->params)->y_radius;
    int most_rows = LC_MIN(params->most_band, knob("J_BAND", 128)), height = pass->after.height;
    int blocks = lc_blocks_per_sm(card, THREADS, LC_MIN(registers, 255),
                                  lc_resample_shared_bytes(resize, groups, most_rows));
    int band =
        lc_band_height(height, across, LC_MAX(blocks, 1) * card->sms, 1, most_rows - overlap);
    int rows = LC_MIN(LC_ROUND_UP(band + overlap, LC_RESAMPLE_LINES), most_rows);
    config->band = rows - overlap;
    config->launch.shared =
        LC_MAX(config->launch.shared, lc_resample_shared_bytes(resize, groups, rows));
    return lc_config_tiles(config, across, LC_DIV_UP(height, config->band), THREADS, err);
}
