#include "cpu/frame.h"

#include <string.h>

typedef lc_word tile[LC_TILE];

struct lc_frame {
    const lc_stage *stage;
    const lc_loops *loops;
    lc_source sources[LC_MAX_LOADS];
    void *load_planes[LC_MAX_LOADS][LC_MAX_CHANNELS];
    const void *outputs[LC_MAX_OUTPUTS];
    void *values[LC_MAX_CODE];
    _Alignas(64) tile tiles[]; /* the first few take the channels that a load does not need */
};

static bool is_uniform(lc_instruction step)
{
    return step.opcode == LC_PARAM || step.opcode == LC_CONST;
}

/* Gives each value a tile, reusing those of dead values, and returns the number of tiles. Numbers
 * are filled in only once, so theirs are never shared. */
static int assign_tiles(const lc_expr *expr, int *tile_of)
{
    int last_use[LC_MAX_CODE] = {0}, spare[LC_MAX_CODE], spares = 0, tiles = LC_MAX_CHANNELS - 1;
    for (int i = 0; i < expr->count; i++)
        for (int k = 0; k < lc_opcodes[expr->code[i].opcode].arity; k++)
            last_use[expr->code[i].arg[k]] = i;
    for (int i = 0; i < expr->output_count; i++)
        last_use[expr->outputs[i]] = -1;

    for (int i = 0; i < expr->count; i++) {
        lc_instruction step = expr->code[i];
        tile_of[i] = spares > 0 && !is_uniform(step) ? spare[--spares] : tiles++;
        for (int k = 0; k < lc_opcodes[step.opcode].arity; k++) {
            if (last_use[step.arg[k]] == i && !is_uniform(expr->code[step.arg[k]])) {
                spare[spares++] = tile_of[step.arg[k]];
                last_use[step.arg[k]] = -1;
            }
        }
    }
    return tiles;
}

static void fill(lc_word *plane, uint32_t bits, int n)
{
    for (int i = 0; i < n; i++)
        plane[i] = bits;
}

lc_frame *lc_frame_new(const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    int tile_of[LC_MAX_CODE] = {0};
    int tiles = assign_tiles(expr, tile_of);
    lc_frame *frame = aligned_alloc(64, sizeof *frame + tiles * sizeof(tile));
    if (!frame)
        return NULL;
    *frame = (lc_frame){.stage = stage, .loops = LC_BEST(lc_loops)};
    for (int i = 0; i < stage->load_count; i++)
        frame->sources[i] = lc_load_source(&stage->loads[i]);
    for (int i = 0; i < expr->count; i++) {
        lc_instruction step = expr->code[i];
        frame->values[i] = frame->tiles[tile_of[i]];
        if (step.opcode == LC_INPUT)
            frame->load_planes[step.arg[0]][step.arg[1]] = frame->values[i];
        else if (is_uniform(step))
            fill(frame->values[i],
                 step.opcode == LC_PARAM ? expr->params[step.arg[0]] : lc_const_bits(step),
                 LC_TILE);
    }
    for (int i = 0; i < stage->load_count; i++)
        for (int c = 0, unused = 0; c < LC_MAX_CHANNELS; c++)
            if (!frame->load_planes[i][c] && unused < LC_MAX_CHANNELS - 1)
                frame->load_planes[i][c] = frame->tiles[unused++];
    return frame;
}

static void load(const lc_frame *frame, int index, int x, int y, int n)
{
    const lc_source *source = &frame->sources[index];
    lc_shape shape = frame->stage->loads[index].node->shape;
    /* Interleaving an odd number of columns asks for one pixel past the narrower image. */
    if ((unsigned)lc_map_x(source->map, x + n - 1) >= (unsigned)source->width) {
        n--;
        for (int c = 0; c < shape.channels; c++)
            ((lc_word *)frame->load_planes[index][c])[n] = 0;
    }
    uintptr_t first = source->address + lc_map_y(source->map, y) * source->pitch +
                      (ptrdiff_t)lc_map_x(source->map, x) * lc_pixel_size(shape);
    frame->loops->load[shape.type][shape.channels - 1](frame->load_planes[index],
                                                       (const void *)first, source->map.dx, n);
}

static void pick(const lc_frame *frame, int index, const int *xs, const int *ys, int n)
{
    const lc_source source = frame->sources[index];
    lc_shape shape = frame->stage->loads[index].node->shape;
    size_t offsets[LC_TILE], pixel = lc_pixel_size(shape);
    for (int i = 0; i < n; i++)
        offsets[i] =
            lc_map_y(source.map, ys[i]) * source.pitch + lc_map_x(source.map, xs[i]) * pixel;
    frame->loops->pick[shape.type][shape.channels - 1](frame->load_planes[index],
                                                       (const uint8_t *)source.address, offsets, n);
}

static void look_up(const lc_frame *frame, lc_instruction step, void *out, int n)
{
    lc_shape shape = frame->stage->loads[step.arg[1]].node->shape;
    uintptr_t table = frame->sources[step.arg[1]].address + step.arg[2] * lc_type_size(shape.type);
    frame->loops->lookup[shape.type](out, frame->values[step.arg[0]], (const void *)table,
                                     shape.width, shape.channels, n);
}

/* The pixels are a run from (x, y), or else those that `xs` and `ys` list. */
LC_INLINE const void *const *run(lc_frame *frame, int x, int y, const int *xs, const int *ys, int n,
                                 const void *const *core)
{
    const lc_expr *expr = &frame->stage->expr;
    void **values = frame->values;
    for (int i = 0, loaded = -1; i < expr->count; i++) {
        lc_instruction step = expr->code[i];
        switch (step.opcode) {
        case LC_PARAM:
        case LC_CONST: break;
        case LC_INPUT:
            if (step.arg[0] != loaded && xs)
                pick(frame, step.arg[0], xs, ys, n);
            else if (step.arg[0] != loaded)
                load(frame, step.arg[0], x, y, n);
            loaded = step.arg[0];
            break;
        case LC_LOOKUP: look_up(frame, step, values[i], n); break;
        case LC_CORE: values[i] = (void *)core[step.arg[1]]; break; /* NOLINT(*NullDereference) */
        case LC_X:
            for (int k = 0; k < n; k++)
                ((lc_word *)values[i])[k] =
                    lc_map_x(frame->sources[step.arg[0]].map, xs ? xs[k] : x + k);
            break;
        case LC_Y:
            for (int k = 0; k < n; k++)
                ((lc_word *)values[i])[k] =
                    lc_map_y(frame->sources[step.arg[0]].map, xs ? ys[k] : y);
            break;
        default:
            frame->loops->instruction[step.opcode](values[i], values[step.arg[0]],
                                                   values[step.arg[1]], values[step.arg[2]], n);
        }
    }
    for (int c = 0; c < expr->output_count; c++)
        frame->outputs[c] = values[expr->outputs[c]];
    return frame->outputs;
}

const void *const *lc_frame_run(lc_frame *frame, int x, int y, int n, const void *const *core)
{
    return run(frame, x, y, NULL, NULL, n, core);
}

const void *const *lc_frame_run_at(lc_frame *frame, const int *xs, const int *ys, int n)
{
    return run(frame, 0, 0, xs, ys, n, NULL);
}

/* Of the n pixels from x on, how many stand for a run of the image's own, and in which direction:
 * 1, -1, or 0 where they are all the same pixel. */
static int next_run(const lc_border *border, int x, int n, int *direction)
{
    int width = border->width, first = lc_fold(border->mode, x, width);
    bool repeats = border->mode == LC_WRAP || (border->mode == LC_MIRROR && width > 1);
    if (first != x && !repeats) {
        *direction = 0;
        return x < 0 ? LC_MIN(n, -x) : n;
    }
    *direction = border->mode == LC_MIRROR && lc_fold(LC_MIRROR, x + 1, width) < first ? -1 : 1;
    return LC_MIN(LC_MIN(n, LC_TILE), *direction > 0 ? width - first : first + 1);
}

void lc_frame_bordered(lc_frame *frame, const lc_border *border, int x, int y, int n,
                       void *const *planes)
{
    int channels = frame->stage->expr.output_count, row = lc_fold(border->mode, y, border->height);
    for (int done = 0, direction, count; done < n; done += count) {
        int first = lc_fold(border->mode, x + done, border->width);
        count = next_run(border, x + done, n - done, &direction);
        if (border->mode == LC_CONSTANT && (row != y || direction == 0)) {
            for (int c = 0; c < channels; c++)
                fill((lc_word *)planes[c] + done, border->value[c], count);
            continue;
        }
        const void *const *made = lc_frame_run(frame, direction < 0 ? first - count + 1 : first,
                                               row, direction ? count : 1, NULL);
        for (int c = 0; c < channels; c++) {
            lc_word *to = (lc_word *)planes[c] + done;
            const lc_word *from = made[c];
            if (direction > 0)
                memcpy(to, from, count * sizeof *to);
            else
                for (int i = 0; i < count; i++)
                    to[i] = from[direction ? count - 1 - i : 0];
        }
    }
}
