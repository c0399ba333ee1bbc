/* What the rank skeletons share. The params of each are an lc_rank_window, and its result has its
 * input's type. */
#ifndef LC_SKELETONS_RANK_RANK_H
#define LC_SKELETONS_RANK_RANK_H

#include "rank/rank.h"
#include "skeletons/parts.h"

static inline lc_rect lc_rank_footprint(const lc_task *task, lc_rect result)
{
    const lc_rank_window *window = task->params;
    return lc_grow_rect(result, window->x_radius, window->y_radius);
}

/* The radii of all the pass's windows together. */
static inline lc_rank_window lc_rank_reach(const lc_pass *pass)
{
    lc_rank_window sum = {0};
    for (int s = 0; s < pass->step_count; s++) {
        const lc_rank_window *window = pass->steps[s].task->params;
        sum.x_radius += window->x_radius;
        sum.y_radius += window->y_radius;
    }
    return sum;
}

/* The bytes of a pixel that the pass's first skeleton takes. */
static inline int lc_rank_pixel_size(const lc_pass *pass)
{
    return lc_pixel_size(pass->steps[0].task->shape);
}

/* The instructions that all the pass's stages take for one pixel, unless they are verbatim. */
int lc_rank_stage_instructions(const lc_pass *pass);

/* The pixels in a thread's run: the largest power of two, up to `most_pixels`, that takes no more
 * than `most_bytes` of any image and is cheap to unroll; or else the fewest that fill words. */
int lc_rank_run_pixels(const lc_pass *pass, int most_pixels, int most_bytes);

/* Sets PIXELS, and CONSTANT for the first skeleton's border. */
void lc_rank_set_run(const lc_pass *pass, int pixels, lc_config *config);

/* An estimate of the registers that the pass's stages take while they run on so many pixels. */
int lc_rank_stage_registers(const lc_pass *pass, int pixels);

extern const lc_cpu_skeleton lc_cpu_rank_strip, lc_cpu_extreme_columns, lc_cpu_extreme_rows,
    lc_cpu_median;

#endif
