/* The least or the greatest of a window that fits in registers, or the median of nine, for u8 and
 * u16. Two in a row may share a pass. */
#include "skeletons/rank/rank.h"

enum {
    THREADS = 32,
    FEWEST_PIXELS = 4,     /* which fill whole words in any image */
    SPARE_REGISTERS = 32,  /* for addresses, counters and the like */
    LEAST_REGISTERS = 80,  /* allows 24 warps on an SM; more gain nothing */
    MOST_REGISTERS = 255,  /* that any card allows a thread */
    MOST_PAIR_RADIUS = 10, /* beyond this, the halo of a pair costs more than a second pass */
};

/* An estimate of a lane's registers: the rows that each window holds, the rows being worked on
 * (more for a median, which sorts them), two rows of loads in flight, and the stages. */
static int registers_for(const lc_pass *pass, int pixels)
{
    int held = 0, working = 0;
    for (const lc_step *step = pass->steps; step < pass->steps + pass->step_count; step++) {
        const lc_rank_window *window = step->task->params;
        int channels = step->task->shape.channels, keys = pixels * channels / 2;
        held += 2 * window->y_radius * keys;
        working = LC_MAX(working, (window->rank == LC_RANK_MEDIAN ? 5 : 3) * keys + 2 * channels);
        if (window->footprint != LC_RECTANGLE) /* a whole row with its halo */
            working = LC_MAX(working, 3 * keys + 2 * window->x_radius * channels);
    }
    return held + working + 2 * lc_load_registers(lc_pass_before(pass), pixels) +
           lc_rank_stage_registers(pass, pixels) + SPARE_REGISTERS;
}

static int choose_pixels(const lc_pass *pass)
{
    int pixels = LC_MAX(lc_rank_run_pixels(pass, 16, 24), FEWEST_PIXELS);
    while (pixels > FEWEST_PIXELS && registers_for(pass, pixels) > MOST_REGISTERS)
        pixels /= 2;
    return pixels;
}

/* The second filter must be an extreme with a constant border, because any other border needs
 * pixels of the image between them that the warp does not hold. The stage between them must have no
 * loads, which could not be issued early enough to hide their latency. */
static bool accepts_steps(const lc_pass *pass, const lc_limits *limits)
{
    (void)limits;
    const lc_step *first = &pass->steps[0], *second = &pass->steps[1];
    const lc_rank_window *window = second->task->params;
    if (first->task->skeleton != &lc_skeleton_rank_strip || window->rank == LC_RANK_MEDIAN ||
        second->before.load_count > 0 || second->task->border.mode != LC_CONSTANT)
        return false;
    lc_rank_window both = lc_rank_reach(pass);
    return LC_MAX(both.x_radius, both.y_radius) <= MOST_PAIR_RADIUS &&
           registers_for(pass, choose_pixels(pass)) <= MOST_REGISTERS;
}

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    for (int s = 0; s < pass->step_count; s++) {
        const lc_rank_window *window = pass->steps[s].task->params;
        lc_config_set(config, s == 0 ? "RANK" : "RANK_2", window->rank);
        lc_config_set(config, s == 0 ? "X_RADIUS" : "X_RADIUS_2", window->x_radius);
        lc_config_set(config, s == 0 ? "Y_RADIUS" : "Y_RADIUS_2", window->y_radius);
        lc_config_set(config, s == 0 ? "FOOTPRINT" : "FOOTPRINT_2", window->footprint);
    }
    if (pass->step_count > 1)
        config->kernel = "rank/rank_pair";
    lc_rank_window reach = lc_rank_reach(pass);
    int pixels = choose_pixels(pass), halo_lanes = LC_DIV_UP(reach.x_radius, pixels);
    lc_rank_set_run(pass, pixels, config);
    lc_config_set(config, "AHEAD", 4);

    int registers = LC_MAX(registers_for(pass, pixels), LEAST_REGISTERS);
    int blocks = lc_config_resident(config, card, THREADS, registers);
    int strips = LC_DIV_UP(pass->after.width, (THREADS - 2 * halo_lanes) * pixels);
    int band =
        lc_band_height(pass->after.height, strips, blocks, 2, 10 * LC_MAX(reach.y_radius, 1));
    config->band = LC_ROUND_UP(band, 2);
    return lc_config_tiles(config, strips, LC_DIV_UP(pass->after.height, config->band), THREADS,
                           err);
}

const lc_skeleton lc_skeleton_rank_strip = {
    .footprint = lc_rank_footprint,
    .accepts_steps = accepts_steps,
    .cuda = &(const lc_cuda_skeleton){"rank/rank_strip", configure},
    .cpu = &lc_cpu_rank_strip,
};
