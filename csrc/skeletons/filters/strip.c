#include "skeletons/filters/strip.h"

#include "cuda/cuda.h"

enum {
    THREADS = 32,
    MAX_HALO_LANES = 4,    /* lanes at each end of a warp that store nothing */
    SPARE_REGISTERS = 22,  /* for addresses, counters and the like */
    LEAST_REGISTERS = 128, /* allows sixteen warps on an SM; more warps gain nothing */
    MAX_UNROLLED = 1000,   /* instructions, to keep the compile short and the loop in cache */
    MAX_DOUBLED = 600,     /* likewise, for a loop that is compiled twice */
};

static int stage_instructions(const lc_pass *pass)
{
    int instructions = 0;
    for (int s = 0; s <= pass->step_count; s++)
        instructions += lc_cost_of(lc_pass_stage(pass, s)).instructions;
    return instructions;
}

static int widest_channels(const lc_pass *pass)
{
    int channels = 0;
    for (int s = 0; s < pass->step_count; s++)
        channels = LC_MAX(channels, pass->steps[s].before.expr.output_count);
    return channels;
}

/* An estimate of a lane's registers: the window's rows and the halo of one row, the loads in
 * flight, one border pixel, and a temporary for every two instructions of the stages, up to 48. */
static int registers_for(const lc_pass *pass, const lc_strip_window *window, int pixels)
{
    int channels = widest_channels(pass);
    int in_window = (window->rows * pixels + 2 * window->x_radius) * channels;
    int loads =
        lc_load_registers(lc_pass_before(pass), pixels) + lc_load_registers(&pass->after, pixels);
    int border_pixel = channels, temporaries = LC_MIN(stage_instructions(pass) / 8 * 4, 48);
    return in_window + loads + border_pixel + temporaries + SPARE_REGISTERS;
}

static int row_instructions(const lc_pass *pass, const lc_strip_window *window, int pixels)
{
    return pixels * (window->instructions * widest_channels(pass) + stage_instructions(pass));
}

bool lc_strip_fits(const lc_pass *pass, const lc_strip_window *window, const lc_limits *limits,
                   int pixels)
{
    return registers_for(pass, window, pixels) <= limits->registers &&
           row_instructions(pass, window, pixels) <= MAX_UNROLLED;
}

/* Two things set the minimum: a lane must store whole words, which takes four pixels if a pixel has
 * an odd number of bytes; and the halo must fit in MAX_HALO_LANES. */
int lc_strip_pixels(const lc_pass *pass, const lc_strip_window *window, const lc_limits *limits)
{
    int fewest =
        LC_MAX(lc_stored_bytes(pass) % 2 ? 4 : 2, LC_DIV_UP(window->x_radius, MAX_HALO_LANES));
    int pixels = 16, widest = lc_widest_bytes(pass);
    while (pixels / 2 >= fewest &&
           (pixels * widest > window->run_bytes || !lc_strip_fits(pass, window, limits, pixels)))
        pixels /= 2;
    return pixels;
}

lc_status lc_configure_strip(const lc_pass *pass, const lc_card *card,
                             const lc_strip_window *window, lc_config *config, lc_error *err)
{
    lc_limits limits = lc_card_limits(card);
    int pixels = lc_strip_pixels(pass, window, &limits);
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "AHEAD", lc_types[pass->after.type].size == 4 ? 2 : 4);
    lc_config_set(config, "UNROLL", window->in_pairs ? 2 : 1);
    /* A second loop saves instructions, which is what limits a filter that gives bytes. One that is
     * limited by memory gets slower. */
    if (window->has_interior)
        lc_config_set(config, "TWO_LOOPS",
                      lc_types[pass->after.type].size == 1 &&
                          row_instructions(pass, window, pixels) <= MAX_DOUBLED);
    config->item_bytes = pixels * lc_widest_bytes(pass);

    int registers = LC_MAX(registers_for(pass, window, pixels), LEAST_REGISTERS);
    int blocks = lc_config_resident(config, card, THREADS, registers);
    int stride = (THREADS - 2 * LC_DIV_UP(window->x_radius, pixels)) * pixels;
    int strips = LC_DIV_UP(lc_pass_work(pass)->width, stride), height = lc_pass_work(pass)->height;
    int band = lc_band_height(height, strips, blocks, 2, window->band);
    config->band = band += window->in_pairs && band % 2;
    return lc_config_tiles(config, strips, LC_DIV_UP(height, band), THREADS, err);
}
