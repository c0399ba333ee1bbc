/* The CPU version of gather.cuh. It makes a block of results at a time, from the patch of input
 * under that block. The patch is the stored image itself where that will do, or else a copy made
 * through the stage and the border rule. If a copy would be too large, each window is copied. */
#include "cpu/prefetch.h"
#include "cpu/warp.h"

enum {
    RUN = LC_WARP_RUN, /* a block's width */
    ROWS = 32,         /* and its height */
    TILE_WIDTH = 32 * RUN,
    PLANE_LENGTH = RUN * LC_WARP_TAPS,
    COPY_BYTES = 96 << 10,
};

/* The scratch has a plane for each channel, and then this. */
typedef struct {
    lc_column_terms columns;
    lc_places places[ROWS];
    uint8_t copy[COPY_BYTES + LC_PATCH_OVERRUN];
} workspace;

static lc_tiling choose_tiling(const lc_pass *pass)
{
    (void)pass;
    int planes = LC_MAX_CHANNELS + LC_DIV_UP(sizeof(workspace), PLANE_LENGTH * sizeof(lc_word));
    return (lc_tiling){TILE_WIDTH, ROWS, planes, PLANE_LENGTH};
}

static workspace *workspace_of(const lc_worker *worker)
{
    return lc_plane(worker, LC_MAX_CHANNELS);
}

static int pixel_size(const lc_worker *worker)
{
    return worker->channels * lc_types[worker->input->type].size;
}

/* Finds a rectangle of the input in the stored image, if it lies there as it is wanted. */
static bool find_in_place(const lc_worker *worker, lc_rect rect, lc_patch *patch)
{
    const lc_border *border = &worker->step.border;
    int pixel = pixel_size(worker), bottom = rect.y + rect.height - 1;
    if (rect.x < 0 || rect.y < 0 || bottom >= border->height ||
        rect.x + rect.width + LC_DIV_UP(LC_PATCH_OVERRUN, pixel) > border->width ||
        !lc_stage_is_verbatim(worker->input))
        return false;
    lc_source source = lc_load_source(worker->input->loads);
    int64_t pitch = source.map.dy * (int64_t)source.pitch;
    if ((source.map.jump && rect.y < source.map.cut && source.map.cut <= bottom) ||
        llabs(pitch) > INT32_MAX / (rect.height + 1))
        return false;
    uintptr_t first = source.address + lc_map_y(source.map, rect.y) * source.pitch +
                      (size_t)lc_map_x(source.map, rect.x) * pixel;
    *patch = (lc_patch){(const uint8_t *)first, (int)pitch, rect.x, rect.y};
    return true;
}

/* Rounds n pixels of the scratch planes to a type, and interleaves them. */
static void store_as(const lc_worker *worker, lc_type type, void *out, int n)
{
    const void *planes[LC_MAX_CHANNELS];
    for (int c = 0; c < worker->channels; c++)
        planes[c] = lc_plane(worker, c);
    worker->loops->store[type](out, planes, worker->channels, n);
}

/* Copies a rectangle of the input and its border, if there is room. */
static bool copy_patch(const lc_worker *worker, lc_rect rect, lc_patch *patch)
{
    int width = LC_ROUND_UP(rect.width, 8); /* whole vectors are quicker */
    if (width > PLANE_LENGTH || rect.height > COPY_BYTES / (width * pixel_size(worker)))
        return false;
    *patch = (lc_patch){workspace_of(worker)->copy, width * pixel_size(worker), rect.x, rect.y};
    const lc_border *border = &worker->step.border;
    uint8_t *row = workspace_of(worker)->copy;
    for (int y = rect.y; y < rect.y + rect.height; y++, row += patch->pitch) {
        if (rect.x >= 0 && rect.x + width <= border->width && y >= 0 && y < border->height) {
            lc_interpret_into(worker->before, rect.x, y, width, row);
        } else {
            lc_read_planes(worker, rect.x, y, width, 0);
            store_as(worker, worker->input->type, row, width);
        }
    }
    return true;
}

/* Copies the windows of a run side by side, and changes its places to those in the copy. */
static lc_patch copy_windows(const lc_worker *worker, lc_places *places, int taps)
{
    const lc_border *border = &worker->step.border;
    int n = RUN * taps, xs[PLANE_LENGTH], ys[PLANE_LENGTH];
    lc_patch patch = {workspace_of(worker)->copy, n * pixel_size(worker)};
    bool is_outside[PLANE_LENGTH];
    for (int j = 0; j < taps; j++) {
        for (int i = 0, k = 0; i < RUN; i++) {
            int y = places->first_tap[1][i] + j;
            int row = lc_border_index(border->mode, y, border->height);
            for (int x = places->first_tap[0][i]; k < (i + 1) * taps; x++, k++) {
                xs[k] = lc_border_index(border->mode, x, border->width);
                ys[k] = row;
                is_outside[k] = border->mode == LC_CONSTANT && (xs[k] != x || row != y);
            }
        }
        const void *const *values = lc_interpret_at(worker->before, xs, ys, n);
        for (int c = 0; c < worker->channels; c++) {
            lc_word *restrict plane = lc_plane(worker, c), constant = border->value[c];
            for (int k = 0; k < n; k++) {
                lc_word value = ((const lc_word *)values[c])[k];
                plane[k] = is_outside[k] ? constant : value;
            }
        }
        store_as(worker, worker->input->type, workspace_of(worker)->copy + j * patch.pitch, n);
    }
    for (int i = 0; i < RUN; i++) {
        places->first_tap[0][i] = i * taps;
        places->first_tap[1][i] = 0;
    }
    return patch;
}

/* Whether the last stage leaves nothing to do but the rounding that a store does anyway. */
static bool only_rounds(const lc_worker *worker)
{
    const lc_expr *expr = &worker->pass->after.expr;
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction instruction = expr->code[expr->outputs[c]];
        if (instruction.opcode != LC_SKELETON_RESULT || instruction.arg[1] != c)
            return false;
    }
    return expr->output_count == worker->channels;
}

/* Guesses the next block's patch from the last two. It is empty if a patch is so large that most of
 * it is not read. */
static lc_rect next_patch(lc_rect last, lc_rect now)
{
    bool is_dense = (int64_t)now.width * now.height <= 8 * RUN * ROWS;
    return last.width && is_dense
               ? (lc_rect){2 * now.x - last.x, 2 * now.y - last.y, now.width, now.height}
               : (lc_rect){0};
}

/* Returns the rectangle of the input under the block. `last` is that of the block to its left. */
static lc_rect make_block(const lc_worker *worker, lc_rect block, lc_rect last)
{
    const lc_warp_loops *loops = LC_BEST(lc_warp_loops);
    const lc_sampling *sampling = &((const lc_gather *)worker->params)->sampling;
    const lc_step_args *step = &worker->step;
    workspace *work = workspace_of(worker);
    int taps = sampling->taps;
    loops->find_columns(&work->columns, step, sampling, block.x, block.width);

    /* The first and last rows bound an affine map. Its places are cheaper to find than to keep. */
    bool is_affine = sampling->geometry == LC_AFFINE;
    lc_tap_bounds bounds = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
    for (int y = 0; y < block.height; y += is_affine ? LC_MAX(block.height - 1, 1) : 1) {
        lc_places *places = &work->places[is_affine ? 0 : y];
        loops->find_places(places, step, sampling, &work->columns, block.x, block.y + y,
                           block.width);
        loops->widen_bounds(&bounds, places);
    }
    lc_rect under = {bounds.least[0], bounds.least[1], bounds.greatest[0] - bounds.least[0] + taps,
                     bounds.greatest[1] - bounds.least[1] + taps};
    lc_patch patch;
    bool has_patch = find_in_place(worker, under, &patch) || copy_patch(worker, under, &patch);

    lc_rect next = next_patch(last, under);
    int share = LC_DIV_UP(next.height, block.height);
    bool stores_directly = only_rounds(worker);
    lc_sample_loop *sample =
        loops->sample[lc_types[worker->input->type].size / 2][worker->channels - 1][taps / 2];
    for (int y = 0; y < block.height; y++) {
        lc_places *places = &work->places[is_affine ? 0 : y];
        if (is_affine)
            loops->find_places(places, step, sampling, &work->columns, block.x, block.y + y,
                               block.width);
        lc_prefetch_input(worker, (lc_rect){next.x, next.y + y * share, next.width,
                                            LC_MIN(share, next.height - y * share)});
        lc_prefetch_result(worker, block.x + RUN, block.y + y, RUN);
        for (int axis = 0; axis < 2 && sampling->geometry == LC_REMAP; axis++)
            lc_prefetch(step->images[axis].address + (block.y + y) * step->images[axis].pitch +
                            (block.x + RUN) * sizeof(float),
                        RUN * sizeof(float));
        if (!has_patch)
            patch = copy_windows(worker, places, taps);
        sample(worker->scratch, worker->stride, &patch, places);
        if (stores_directly)
            store_as(worker, worker->pass->after.type,
                     lc_result_pixel(worker, block.x, block.y + y), block.width);
        else
            lc_store_planes(worker, block.x, block.y + y, block.width, 0);
    }
    return under;
}

static void run(const lc_worker *worker, lc_rect tile)
{
    lc_rect under = {0};
    for (int x = 0; x < tile.width; x += RUN)
        under = make_block(
            worker, (lc_rect){tile.x + x, tile.y, LC_MIN(RUN, tile.width - x), tile.height}, under);
}

const lc_cpu_skeleton lc_cpu_gather = {choose_tiling, run};
