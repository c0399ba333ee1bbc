#include "cpu/interpreter.h"

#include <string.h>

typedef lc_word chunk_plane[LC_CHUNK];

struct lc_interpreter {
    const lc_stage *stage;
    const lc_loops *loops;
    lc_source sources[LC_MAX_LOADS];
    void *load_planes[LC_MAX_LOADS][LC_MAX_CHANNELS];
    const void *outputs[LC_MAX_OUTPUTS];
    void *values[LC_MAX_CODE];
    _Alignas(64) chunk_plane planes[]; /* the first few receive loaded channels that nothing uses */
};

static bool is_uniform(lc_instruction instruction)
{
    return instruction.opcode == LC_PARAM || instruction.opcode == LC_CONST;
}

/* Register allocation: gives each value a plane, reusing the planes of dead values, and
 * returns the number of planes. Parameters and constants are filled in only once, so their
 * planes are never shared. */
static int assign_planes(const lc_expr *expr, int *plane_of)
{
    int last_use[LC_MAX_CODE] = {0}, spare[LC_MAX_CODE], spares = 0, planes = LC_MAX_CHANNELS - 1;
    for (int i = 0; i < expr->count; i++)
        for (int k = 0; k < lc_opcodes[expr->code[i].opcode].arity; k++)
            last_use[expr->code[i].arg[k]] = i;
    for (int i = 0; i < expr->output_count; i++)
        last_use[expr->outputs[i]] = -1;

    for (int i = 0; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        plane_of[i] = spares > 0 && !is_uniform(instruction) ? spare[--spares] : planes++;
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++) {
            if (last_use[instruction.arg[k]] == i && !is_uniform(expr->code[instruction.arg[k]])) {
                spare[spares++] = plane_of[instruction.arg[k]];
                last_use[instruction.arg[k]] = -1;
            }
        }
    }
    return planes;
}

static void fill(lc_word *plane, uint32_t bits, int n)
{
    for (int i = 0; i < n; i++)
        plane[i] = bits;
}

lc_interpreter *lc_interpreter_new(const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    int plane_of[LC_MAX_CODE] = {0};
    int plane_count = assign_planes(expr, plane_of);
    lc_interpreter *interpreter =
        aligned_alloc(64, sizeof *interpreter + plane_count * sizeof(chunk_plane));
    if (!interpreter)
        return NULL;
    *interpreter = (lc_interpreter){.stage = stage, .loops = LC_BEST(lc_loops)};
    for (int i = 0; i < stage->load_count; i++)
        interpreter->sources[i] = lc_load_source(&stage->loads[i]);
    for (int i = 0; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        interpreter->values[i] = interpreter->planes[plane_of[i]];
        if (instruction.opcode == LC_INPUT)
            interpreter->load_planes[instruction.arg[0]][instruction.arg[1]] =
                interpreter->values[i];
        else if (is_uniform(instruction))
            fill(interpreter->values[i],
                 instruction.opcode == LC_PARAM ? expr->params[instruction.arg[0]]
                                                : lc_const_bits(instruction),
                 LC_CHUNK);
    }
    for (int i = 0; i < stage->load_count; i++)
        for (int c = 0, unused = 0; c < LC_MAX_CHANNELS; c++)
            if (!interpreter->load_planes[i][c] && unused < LC_MAX_CHANNELS - 1)
                interpreter->load_planes[i][c] = interpreter->planes[unused++];
    return interpreter;
}

static void load(const lc_interpreter *interpreter, int index, int x, int y, int n)
{
    const lc_source *source = &interpreter->sources[index];
    lc_shape shape = interpreter->stage->loads[index].image->shape;
    /* Interleaving an odd number of columns asks for one pixel past the narrower image. */
    if ((unsigned)lc_map_x(source->map, x + n - 1) >= (unsigned)source->width) {
        n--;
        for (int c = 0; c < shape.channels; c++)
            ((lc_word *)interpreter->load_planes[index][c])[n] = 0;
    }
    uintptr_t first = source->address + lc_map_y(source->map, y) * source->pitch +
                      (ptrdiff_t)lc_map_x(source->map, x) * lc_pixel_size(shape);
    interpreter->loops->load[shape.type][shape.channels - 1](
        interpreter->load_planes[index], (const void *)first, source->map.dx, n);
}

/* Loads the pixels (xs[i], ys[i]). */
static void pick(const lc_interpreter *interpreter, int index, const int *xs, const int *ys, int n)
{
    const lc_source source = interpreter->sources[index];
    lc_shape shape = interpreter->stage->loads[index].image->shape;
    size_t offsets[LC_CHUNK], pixel = lc_pixel_size(shape);
    for (int i = 0; i < n; i++)
        offsets[i] =
            lc_map_y(source.map, ys[i]) * source.pitch + lc_map_x(source.map, xs[i]) * pixel;
    interpreter->loops->pick[shape.type][shape.channels - 1](
        interpreter->load_planes[index], (const uint8_t *)source.address, offsets, n);
}

static void look_up(const lc_interpreter *interpreter, lc_instruction instruction, void *out, int n)
{
    lc_shape shape = interpreter->stage->loads[instruction.arg[1]].image->shape;
    uintptr_t table = interpreter->sources[instruction.arg[1]].address +
                      instruction.arg[2] * lc_types[shape.type].size;
    interpreter->loops->lookup[shape.type](out, interpreter->values[instruction.arg[0]],
                                           (const void *)table, shape.width, shape.channels, n);
}

/* Runs the stage on the pixels (xs[i], ys[i]); or if `xs` is NULL, on a run from (x, y). */
LC_INLINE const void *const *run(lc_interpreter *interpreter, int x, int y, const int *xs,
                                 const int *ys, int n, const void *const *skeleton_result)
{
    const lc_expr *expr = &interpreter->stage->expr;
    void **values = interpreter->values;
    for (int i = 0, loaded = -1; i < expr->count; i++) {
        lc_instruction instruction = expr->code[i];
        switch (instruction.opcode) {
        case LC_PARAM:
        case LC_CONST: break;
        case LC_INPUT:
            if (instruction.arg[0] != loaded && xs)
                pick(interpreter, instruction.arg[0], xs, ys, n);
            else if (instruction.arg[0] != loaded)
                load(interpreter, instruction.arg[0], x, y, n);
            loaded = instruction.arg[0];
            break;
        case LC_LOOKUP: look_up(interpreter, instruction, values[i], n); break;
        case LC_SKELETON_RESULT:
            /* NOLINTNEXTLINE(*NullDereference): only a stage after a skeleton has this opcode */
            values[i] = (void *)skeleton_result[instruction.arg[1]];
            break;
        case LC_X:
            for (int k = 0; k < n; k++)
                ((lc_word *)values[i])[k] =
                    lc_map_x(interpreter->sources[instruction.arg[0]].map, xs ? xs[k] : x + k);
            break;
        case LC_Y:
            for (int k = 0; k < n; k++)
                ((lc_word *)values[i])[k] =
                    lc_map_y(interpreter->sources[instruction.arg[0]].map, xs ? ys[k] : y);
            break;
        default:
            interpreter->loops->instruction[instruction.opcode](
                values[i], values[instruction.arg[0]], values[instruction.arg[1]],
                values[instruction.arg[2]], n);
        }
    }
    for (int c = 0; c < expr->output_count; c++)
        interpreter->outputs[c] = values[expr->outputs[c]];
    return interpreter->outputs;
}

const void *const *lc_interpret(lc_interpreter *interpreter, int x, int y, int n,
                                const void *const *skeleton_result)
{
    return run(interpreter, x, y, NULL, NULL, n, skeleton_result);
}

const void *const *lc_interpret_at(lc_interpreter *interpreter, const int *xs, const int *ys, int n)
{
    return run(interpreter, 0, 0, xs, ys, n, NULL);
}

/* How many of the n pixels from x the border rule maps to consecutive columns of the image.
 * *direction is 1 if those columns rise, -1 if they fall, and 0 if they are all the same. */
static int next_run(const lc_border *border, int x, int n, int *direction)
{
    int width = border->width, first = lc_border_index(border->mode, x, width);
    bool repeats = border->mode == LC_WRAP || (border->mode == LC_MIRROR && width > 1);
    if (first != x && !repeats) {
        *direction = 0;
        return x < 0 ? LC_MIN(n, -x) : n;
    }
    *direction =
        border->mode == LC_MIRROR && lc_border_index(LC_MIRROR, x + 1, width) < first ? -1 : 1;
    return LC_MIN(LC_MIN(n, LC_CHUNK), *direction > 0 ? width - first : first + 1);
}

void lc_interpret_bordered(lc_interpreter *interpreter, const lc_border *border,
                           const lc_earlier_row *earlier, int x, int y, int n, void *const *planes)
{
    int channels = interpreter->stage->expr.output_count,
        row = lc_border_index(border->mode, y, border->height);
    for (int done = 0, direction, count; done < n; done += count) {
        int first = lc_border_index(border->mode, x + done, border->width);
        count = next_run(border, x + done, n - done, &direction);
        if (border->mode == LC_CONSTANT && (row != y || direction == 0)) {
            for (int c = 0; c < channels; c++)
                fill((lc_word *)planes[c] + done, border->value[c], count);
            continue;
        }
        int left = direction < 0 ? first - count + 1 : first;
        const void *skeleton_result[LC_MAX_CHANNELS] = {NULL};
        for (int c = 0; earlier && c < earlier->channels; c++)
            skeleton_result[c] = (const lc_word *)earlier->planes[c] + (left - earlier->x);
        const void *const *made =
            lc_interpret(interpreter, left, row, direction ? count : 1, skeleton_result);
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
