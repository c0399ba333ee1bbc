/* Kernels in which a warp slides down a strip: see kernels/strip.cuh. */
#include "cuda/recipe.h"
#include "lifting.h"

enum {
    THREADS = 32,
    MAX_FEEDERS = 4, /* lanes at each end of a warp that store nothing */
    RUN_BYTES = 24,  /* that a lane takes of each row, if it has the registers */
    SPARE_REGISTERS = 22,
    LEAST_REGISTERS = 128, /* sixteen warps to an SM; more gain nothing */
    USUAL_REGISTERS = 168, /* twelve */
    MAX_UNROLLED = 1000,   /* instructions, to keep the compile short and the loop in cache */
};

/* What a kernel's window costs. */
typedef struct {
    int x_radius, y_radius;
    int rows;         /* held in registers, working space included */
    int instructions; /* for each sample */
    int run_bytes;
    int band;      /* rows at most: longer bands overlap less, and shorter ones end more evenly */
    bool in_pairs; /* it takes rows two at a time: it must, or that saves moving them */
} window;

static int registers_for(const lc_pass *pass, window w, int pixels)
{
    int channels = pass->before.expr.output_count;
    return (w.rows * pixels + 2 * w.x_radius) * channels + SPARE_REGISTERS +
           lc_load_registers(&pass->before, pixels) + channels +
           lc_load_registers(&pass->after, pixels) +
           LC_MIN((lc_cost_of(&pass->before).instructions + lc_cost_of(&pass->after).instructions) /
                      8 * 4,
                  48);
}

static int instructions_for(const lc_pass *pass, window w, int pixels)
{
    return pixels *
           (w.instructions * pass->before.expr.output_count +
            lc_cost_of(&pass->before).instructions + lc_cost_of(&pass->after).instructions);
}

/* Three channels of bytes need four pixels to fill whole words. */
static int pixels_per_lane(const lc_pass *pass, window w)
{
    int fewest = LC_MAX(lc_stored_bytes(pass) % 2 ? 4 : 2, LC_DIV_UP(w.x_radius, MAX_FEEDERS));
    int pixels = 16;
    while (pixels / 2 >= fewest && (pixels * lc_widest_bytes(pass) > w.run_bytes ||
                                    registers_for(pass, w, pixels) > USUAL_REGISTERS ||
                                    instructions_for(pass, w, pixels) > MAX_UNROLLED))
        pixels /= 2;
    return pixels;
}

static lc_status slide(const lc_pass *pass, const lc_card *card, window w, lc_recipe *recipe,
                       lc_error *err)
{
    int pixels = pixels_per_lane(pass, w), ahead = lc_type_size(pass->after.type) == 4 ? 2 : 4,
        unroll = w.in_pairs ? 2 : 1;
    lc_recipe_set(recipe, "PIXELS", pixels);
    lc_recipe_set(recipe, "AHEAD", ahead);
    lc_recipe_set(recipe, "UNROLL", unroll);
    recipe->piece_bytes = pixels * lc_widest_bytes(pass);

    int blocks = lc_recipe_resident(recipe, card, THREADS,
                                    LC_MAX(registers_for(pass, w, pixels), LEAST_REGISTERS));
    int stride = (32 - 2 * LC_DIV_UP(w.x_radius, pixels)) * pixels;
    int strips = LC_DIV_UP(pass->before.width, stride), height = pass->before.height;
    int band = lc_band_height(height, strips, blocks, 2, w.band);
    recipe->skeleton.band = band += w.in_pairs && band % 2;
    return lc_recipe_tiles(recipe, strips, LC_DIV_UP(height, band), THREADS, err);
}

lc_status lc_cuda_stencil(const lc_pass *pass, const lc_card *card, lc_recipe *recipe,
                          lc_error *err)
{
    const lc_filter *filter = &recipe->skeleton.filter;
    int across = 2 * filter->x_radius + 1, down = 2 * filter->y_radius + 1;
    window w = {filter->x_radius, filter->y_radius, .run_bytes = RUN_BYTES,
                .band = LC_MAX(30, 20 * filter->y_radius - 10)};
    switch (filter->form) {
    case LC_SEPARABLE: w.rows = down, w.instructions = across + down; break;
    case LC_DENSE: w.rows = down + 1, w.instructions = across * down; break;
    default: w.rows = 5, w.instructions = 14, w.in_pairs = true;
    }
    recipe->name = "stencil";
    lc_recipe_set(recipe, "FORM", filter->form);
    lc_recipe_set(recipe, "COMBINE", filter->combine);
    lc_recipe_set(recipe, "X_RADIUS", filter->x_radius);
    lc_recipe_set(recipe, "Y_RADIUS", filter->y_radius);
    lc_recipe_set(recipe, "FINITE", recipe->skeleton.finite);
    return slide(pass, card, w, recipe, err);
}

static lc_status lift(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    int wavelet = recipe->skeleton.lifting.wavelet, steps = LC_LIFTING_STEPS(wavelet);
    lc_recipe_set(recipe, "WAVELET", wavelet);
    lc_recipe_set(recipe, "WIDE", pass->before.width > 1);
    lc_recipe_set(recipe, "HIGH", pass->before.height > 1);
    bool is_long = steps > 2;
    window w = {.x_radius = steps,
                .y_radius = steps,
                .rows = steps + 4,
                .instructions = 4 * steps,
                .run_bytes = is_long && recipe->skeleton.kind == LC_SKELETON_DWT ? 32 : 16,
                .band = is_long ? 48 : 8,
                .in_pairs = true};
    return slide(pass, card, w, recipe, err);
}

lc_status lc_cuda_dwt(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    recipe->name = "dwt";
    return lift(pass, card, recipe, err);
}

lc_status lc_cuda_idwt(const lc_pass *pass, const lc_card *card, lc_recipe *recipe, lc_error *err)
{
    recipe->name = "idwt";
    lc_recipe_set(recipe, "HAS_LOW", pass->core->table_count);
    return lift(pass, card, recipe, err);
}
