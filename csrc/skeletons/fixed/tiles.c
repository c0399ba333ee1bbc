#include "skeletons/fixed/tiles.h"

enum {
    MOST_RUN_BYTES = 64, /* that a thread loads or stores for one run */
    MOST_UNROLLED = 640, /* instructions, to keep the compile short and the loop in cache */
    MOST_HELD = 64,      /* registers */
    LEAST_LANES = 8,     /* so that a row's loads fill cache lines */
};

/* The longest run, from 4 to 16 pixels, that keeps within the budgets. */
static int longest_run(const lc_stage *stage, int bytes)
{
    int instructions = lc_stage_is_verbatim(stage) ? 0 : lc_cost_of(stage).instructions, run = 16;
    while (run > 4 && (run * bytes > MOST_RUN_BYTES || run * instructions > MOST_UNROLLED / 2))
        run /= 2;
    return run;
}

int lc_set_tile_loader(lc_config *config, const lc_stage *before, int width, int rows, int threads)
{
    lc_stage_cost cost = lc_cost_of(before);
    int run = longest_run(before, cost.total), lanes = LC_MAX(threads / rows, LEAST_LANES);
    int turns = LC_DIV_UP(rows, threads / lanes) * LC_DIV_UP(width / run, lanes);
    int registers = turns * lc_load_registers(before, run);
    bool holds = registers <= MOST_HELD &&
                 (lc_stage_is_verbatim(before) || turns * run * cost.instructions <= MOST_UNROLLED);
    lc_config_set(config, "RUN", run);
    lc_config_set(config, "LANES", lanes);
    lc_config_set(config, "HELD", holds);
    return holds ? registers : 0;
}

void lc_set_tile_store(lc_config *config, const lc_pass *pass)
{
    int bytes = LC_MAX(lc_cost_of(&pass->after).total, lc_stored_bytes(pass));
    int pixels = longest_run(&pass->after, bytes);
    lc_config_set(config, "PIXELS", pixels);
    config->item_bytes = pixels * lc_stored_bytes(pass);
}
