/* The skeleton of integral.cuh. Nothing fuses with it: it reads its input from memory, and runs in
 * two phases with a workspace between them. */
#include "skeletons/parts.h"

enum { THREADS = 128 };

static lc_status configure_rows(const lc_pass *pass, const lc_card *card, lc_config *config,
                                lc_error *err)
{
    (void)card, (void)err;
    lc_config_set(config, "PHASE", 0);
    lc_config_items(config, pass->after.height, 1, THREADS);
    return LC_OK;
}

static lc_status configure_columns(const lc_pass *pass, const lc_card *card, lc_config *config,
                                   lc_error *err)
{
    (void)card, (void)err;
    lc_config_set(config, "PHASE", 1);
    lc_config_items(config, pass->after.width, 1, THREADS);
    return LC_OK;
}

static unsigned *row_of(const lc_target *image, int y)
{
    return (unsigned *)(image->address + y * image->pitch);
}

static lc_tiling whole_rows(const lc_pass *pass)
{
    return (lc_tiling){pass->after.width, 16, .planes = 1, .plane_length = pass->after.width};
}

static void add_along_rows(const lc_worker *worker, lc_rect tile)
{
    const float *samples = lc_plane(worker, 0);
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        lc_read_planes(worker, 0, y, tile.width, 0);
        unsigned *sums = row_of(&worker->step.extra_output, y), sum = 0;
        for (int x = 0; x < tile.width; x++)
            sums[x] = sum += (unsigned)samples[x];
    }
}

static lc_tiling whole_columns(const lc_pass *pass)
{
    return (lc_tiling){64, pass->after.height};
}

static void add_down_columns(const lc_worker *worker, lc_rect tile)
{
    for (int y = 0; y < tile.height; y++)
        for (int x = tile.x; x < tile.x + tile.width; x++)
            row_of(&worker->target, y)[x] = row_of(&worker->step.extra_output, y)[x] +
                                            (y > 0 ? row_of(&worker->target, y - 1)[x] : 0);
}

const lc_skeleton lc_skeleton_integral = {
    .reads_stored_input = true,
    .stores_itself = true,
    .extra_phases = 1,
    .cuda = (const lc_cuda_skeleton[]){{"statistics/integral", configure_rows},
                                       {"statistics/integral", configure_columns}},
    .cpu =
        (const lc_cpu_skeleton[]){{whole_rows, add_along_rows}, {whole_columns, add_down_columns}},
};
