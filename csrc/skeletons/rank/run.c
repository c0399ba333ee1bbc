/* The size of the packed runs in which the rank kernels read and write: see kernels/rank/run.cuh.
 */
#include "skeletons/rank/rank.h"

enum { MAX_UNROLLED = 500 }; /* instructions of the stages for one run, to keep compiles short */

int lc_rank_stage_instructions(const lc_pass *pass)
{
    int instructions = 0;
    for (int s = 0; s <= pass->step_count; s++)
        if (!lc_stage_is_verbatim(lc_pass_stage(pass, s)))
            instructions += lc_cost_of(lc_pass_stage(pass, s)).instructions;
    return instructions;
}

int lc_rank_run_pixels(const lc_pass *pass, int most_pixels, int most_bytes)
{
    int size = lc_rank_pixel_size(pass), widest = LC_MAX(lc_widest_bytes(pass), size);
    int instructions = lc_rank_stage_instructions(pass), pixels = 16;
    while (pixels > 1 && pixels / 2 * size % 4 == 0 &&
           (pixels > most_pixels || pixels * widest > most_bytes ||
            pixels * instructions > MAX_UNROLLED))
        pixels /= 2;
    return pixels;
}

void lc_rank_set_run(const lc_pass *pass, int pixels, lc_config *config)
{
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "CONSTANT", pass->steps[0].task->border.mode == LC_CONSTANT);
    config->item_bytes = pixels * lc_widest_bytes(pass);
}

/* A stage that is not verbatim holds a value for each sample of a run, and a temporary for every
 * two instructions, up to 48. */
int lc_rank_stage_registers(const lc_pass *pass, int pixels)
{
    int values = 0;
    for (int s = 0; s <= pass->step_count; s++)
        if (!lc_stage_is_verbatim(lc_pass_stage(pass, s)))
            values = LC_MAX(values, pixels * lc_pass_stage(pass, s)->expr.output_count);
    return values + LC_MIN(lc_rank_stage_instructions(pass) / 2, 48) +
           lc_load_registers(&pass->after, pixels);
}
