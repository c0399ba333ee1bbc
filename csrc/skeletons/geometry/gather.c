#include "geometry/sampling.h"
#include "skeletons/parts.h"

extern const lc_cpu_skeleton lc_cpu_gather;

/* The sum of the magnitudes of a matrix row's terms, which bounds that row's rounding error. */
static double row_size(const double *row, int x, int y)
{
    return fabs(row[0] * x) + fabs(row[1] * y) + fabs(row[2]);
}

/* A perspective's horizon is where its divisor is 0. This says whether (x, y) is on the same side
 * of the horizon as the top left of `result`, and so far from it that rounding cannot move a sample
 * by a pixel. */
static bool is_clear_of_horizon(const double *matrix, lc_rect result, int x, int y)
{
    double divisor = lc_matrix_row(matrix + 6, x, y);
    int far_x = result.x + result.width, far_y = result.y + result.height;
    return divisor * lc_matrix_row(matrix + 6, result.x, result.y) > 0 &&
           row_size(matrix + 6, far_x, far_y) < 0x1p20 * fabs(divisor) &&
           row_size(matrix, far_x, far_y) + row_size(matrix + 3, far_x, far_y) <
               0x1p40 * fabs(divisor);
}

/* A matrix keeps straight lines straight, so the images of the result's four corners bound all the
 * coordinates that it samples. */
static lc_rect footprint(const lc_task *task, lc_rect result)
{
    const lc_sampling *sampling = &((const lc_gather *)task->params)->sampling;
    lc_rect whole = lc_whole(task->inputs[0]->shape);
    if (sampling->geometry == LC_REMAP)
        return whole;
    int least[] = {INT32_MAX, INT32_MAX}, greatest[] = {INT32_MIN, INT32_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int x = result.x + corner % 2 * (result.width - 1);
        int y = result.y + corner / 2 * (result.height - 1);
        if (sampling->geometry == LC_PROJECTIVE &&
            !is_clear_of_horizon(sampling->matrix, result, x, y))
            return whole;
        for (int axis = 0; axis < 2; axis++) {
            double place = lc_project(sampling, sampling->geometry, axis, x, y);
            if (!isfinite(place))
                return whole;
            place = LC_MAX(-0x1p26, LC_MIN(place, 0x1p26)); /* far outside any image either way */
            least[axis] = LC_MIN(least[axis], (int)floor(place));
            greatest[axis] = LC_MAX(greatest[axis], (int)ceil(place));
        }
    }
    int margin = sampling->taps / 2 + 1;
    return (lc_rect){least[0] - margin, least[1] - margin, greatest[0] - least[0] + 1 + 2 * margin,
                     greatest[1] - least[1] + 1 + 2 * margin};
}

enum { SPARE_REGISTERS = 40 }; /* for addresses, counters and the like */

static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    enum { THREADS = 256 };
    const lc_gather *gather = lc_pass_params(pass);
    config->item_bytes = 4 * lc_stored_bytes(pass);
    lc_config_set(config, "GEOMETRY", gather->sampling.geometry);
    lc_config_set(config, "TAPS", gather->sampling.taps);
    lc_config_set(config, "FINITE", gather->finite);
    lc_config_set(config, "CROPPED", lc_pass_last_task(pass)->is_cropped);
    /* Registers: four for each tap along one axis, for the weights and their working values; two
     * loads of two pixels in flight; and the last stage's loads. */
    lc_config_resident(config, card, THREADS,
                       SPARE_REGISTERS + 4 * gather->sampling.taps +
                           2 * lc_load_registers(lc_pass_before(pass), 2) +
                           lc_load_registers(&pass->after, 4));
    return lc_config_tiles(config, LC_DIV_UP(pass->after.width, 64),
                           LC_DIV_UP(pass->after.height, 32), THREADS, err);
}

const lc_skeleton lc_skeleton_gather = {
    .reads_unaligned = true,
    .footprint = footprint,
    .cuda = &(const lc_cuda_skeleton){"geometry/gather", configure},
    .cpu = &lc_cpu_gather,
};
