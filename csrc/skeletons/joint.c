/* A pass of only per-pixel work that stores several results: see plan/joint.h. */
#include "cpu/mover.h"
#include "cpu/streaming.h"
#include "skeletons/parts.h"

enum {
    THREADS = 256,
    MAX_ACCESS = 64,    /* bytes that a thread takes from one image, or gives to one */
    MAX_MOVED = 96,     /* that it loads in all, and that it stores in all: it has 64 registers */
    MAX_UNROLLED = 1024 /* instructions, to keep the compile short */
};

_Static_assert(LC_U8 == 0 && LC_U16 == 1 && LC_I32 == 2 && LC_F32 == 3,
               "the kernel knows the types by number");

/* A thread takes the fewest pixels that fill 16-byte stores of every result, within the budgets. */
static lc_status configure(const lc_pass *pass, const lc_card *card, lc_config *config,
                           lc_error *err)
{
    (void)card, (void)err;
    lc_stage_cost cost = lc_cost_of(&pass->after);
    int channels = 0, types = 0, stored = 0, widest = cost.widest, sizes = 0;
    for (int i = pass->output_count - 1; i >= 0; i--) {
        lc_shape shape = pass->outputs[i]->shape;
        channels = 10 * channels + shape.channels;
        types = 10 * types + (int)shape.type;
        stored += lc_pixel_size(shape);
        widest = LC_MAX(widest, lc_pixel_size(shape));
        sizes |= lc_pixel_size(shape); /* its lowest bit is the least aligned size's */
    }
    int pixels = 1;
    while (pixels * sizes % 16 != 0 && 2 * pixels * widest <= MAX_ACCESS &&
           2 * pixels * LC_MAX(cost.total, stored) <= MAX_MOVED &&
           2 * pixels * cost.instructions <= MAX_UNROLLED)
        pixels *= 2;
    config->item_bytes = pixels * widest;
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "CHANNELS", channels);
    lc_config_set(config, "TYPES", types);
    lc_config_items(config, LC_DIV_UP(pass->after.width, pixels), pass->after.height, THREADS);
    return LC_OK;
}

/* One result, as the CPU makes it. */
typedef struct {
    size_t pass_bytes; /* of all the results */
    lc_target target;
    lc_mover mover;
    int first_channel; /* among the stage's outputs */
    lc_shape shape;
    bool only_moves; /* it is samples of one image, so `mover` can make it */
} result;

static void set_up_result(const lc_pass *pass, int index, int first_channel, result *out)
{
    out->shape = pass->outputs[index]->shape;
    out->target = lc_whole_target(pass->outputs[index]);
    out->first_channel = first_channel;
    out->pass_bytes = lc_pass_bytes_written(pass);
    lc_stage alone = pass->after;
    alone.type = out->shape.type;
    alone.curves = (lc_expr){0};
    alone.expr = alone.without_curves;
    alone.expr.output_count = out->shape.channels;
    memcpy(alone.expr.outputs, alone.without_curves.outputs + first_channel,
           out->shape.channels * sizeof(lc_value));
    out->only_moves = lc_mover_init(&out->mover, &alone, NULL, NULL);
}

/* Stores the part of n pixels from (x, y) that lies inside the result. */
static void store(const lc_worker *worker, const result *r, int x, int y, int n,
                  const void *const *planes)
{
    _Alignas(64) uint8_t buffer[LC_CHUNK * LC_MAX_CHANNELS * sizeof(lc_word)];
    n = LC_MIN(n, r->shape.width - x);
    if (n <= 0 || y >= r->shape.height)
        return;
    size_t pixel = lc_pixel_size(r->shape);
    uint8_t *first = (uint8_t *)(r->target.address + y * r->target.pitch) + x * pixel;
    uint8_t *out = lc_gains_by_streaming(first, r->pass_bytes) ? buffer : first;
    if (r->only_moves)
        lc_move(&r->mover, x, y, n, out);
    else
        worker->loops->store[r->shape.type](out, planes + r->first_channel, r->shape.channels, n);
    if (out == buffer)
        lc_stream(first, buffer, n * pixel);
}

static void run(const lc_worker *worker, lc_rect tile)
{
    const lc_pass *pass = worker->pass;
    result results[LC_MAX_PASS_OUTPUTS];
    bool computes = false;
    for (int i = 0, channel = 0; i < pass->output_count; channel += results[i++].shape.channels) {
        set_up_result(pass, i, channel, &results[i]);
        computes |= !results[i].only_moves;
    }
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x += LC_CHUNK) {
            int n = LC_MIN(tile.x + tile.width - x, LC_CHUNK);
            const void *const *planes =
                computes ? lc_interpret(worker->after, x, y, n, NULL) : NULL;
            for (int i = 0; i < pass->output_count; i++)
                store(worker, &results[i], x, y, n, planes);
        }
    }
    lc_finish_streaming();
}

const lc_skeleton lc_skeleton_joint = {
    .cuda = &(const lc_cuda_skeleton){"stage/joint", configure},
    .cpu = &(const lc_cpu_skeleton){lc_row_tiling, run},
};
