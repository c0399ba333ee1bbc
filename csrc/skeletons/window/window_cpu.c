/* Runs a window program on the CPU, a sample at a time. Each tile has a copy of every plane, with
 * its halo. */
#include "expr/evaluate.h"
#include "skeletons/parts.h"
#include "window/program.h"

enum { SIDE = 32, PITCH = SIDE + 2 * LC_WINDOW_REACH, VALUES = LC_WINDOW_PLANES };

static lc_tiling choose_tiling(const lc_pass *pass)
{
    return (lc_tiling){SIDE, SIDE, VALUES + 1 + LC_MAX_CHANNELS,
                       LC_MAX(PITCH * PITCH, lc_pass_window(pass)->count)};
}

static lc_word *sample(const lc_worker *w, lc_rect tile, int plane, int x, int y)
{
    return (lc_word *)lc_plane(w, plane) + (y - tile.y + LC_WINDOW_REACH) * PITCH + x - tile.x +
           LC_WINDOW_REACH;
}

static uint32_t bordered(const lc_worker *w, lc_rect tile, int p, int x, int y)
{
    const lc_window_program *program = w->params;
    const lc_window_plane *plane = &program->planes[p];
    int column = lc_border_index(plane->border, x, w->step.border.width);
    int row = lc_border_index(plane->border, y, w->step.border.height);
    if (plane->border == LC_CONSTANT && (column != x || row != y))
        return program->params[plane->constant];
    if (plane->level > 0)
        return *sample(w, tile, p, column, row);
    return *(const lc_word *)lc_interpret(w->before, column, row, 1, NULL)[plane->value];
}

static const lc_word *run_level(const lc_worker *w, lc_rect tile, int level, int x, int y)
{
    const lc_window_program *program = w->params;
    lc_word *v = lc_plane(w, VALUES);
    for (int i = program->levels[level].first; i < program->levels[level].end; i++) {
        lc_instruction instruction = program->code[i];
        const uint16_t *arg = instruction.arg;
        if (instruction.opcode == LC_INPUT) {
            lc_offset at = lc_tap_offset(program, instruction);
            v[i] = program->is_direct ? bordered(w, tile, arg[0], x + at.dx, y + at.dy)
                                      : *sample(w, tile, arg[0], x + at.dx, y + at.dy);
        } else if (lc_is_uniform(instruction)) {
            v[i] = lc_uniform_bits(&(lc_expr){.params = program->params}, instruction);
        } else if (instruction.opcode == LC_CURVE) {
            int index = program->code[arg[0]].is_int ? (int)v[arg[0]] : (int)lc_float(v[arg[0]]);
            v[i] = ((const uint32_t *)w->step.table)[(int)program->params[arg[1]] + index];
        } else if (instruction.opcode == LC_LOOKUP) {
            const lc_load *load = &w->input->loads[arg[1]];
            lc_shape shape = load->image->shape;
            uintptr_t table = lc_load_source(load).address + arg[2] * lc_types[shape.type].size;
            w->loops->lookup[shape.type](&v[i], (const int *)&v[arg[0]], (const void *)table,
                                         shape.width, shape.channels, 1);
        } else {
            v[i] = lc_evaluate(instruction.opcode, (uint32_t[]){v[arg[0]], v[arg[1]], v[arg[2]]});
        }
    }
    return v;
}

static void make_plane(const lc_worker *w, lc_rect tile, int p)
{
    const lc_window_plane *plane = &((const lc_window_program *)w->params)->planes[p];
    lc_rect area = lc_grow_rect(tile, plane->reach_x, plane->reach_y);
    for (int round = plane->level == 0; round < 2; round++) {
        for (int y = area.y; y < area.y + area.height; y++) {
            for (int x = area.x; x < area.x + area.width; x++) {
                if (round == 1)
                    *sample(w, tile, p, x, y) = bordered(w, tile, p, x, y);
                else if (x >= 0 && y >= 0 && x < w->step.border.width && y < w->step.border.height)
                    *sample(w, tile, p, x, y) =
                        run_level(w, tile, plane->level, x, y)[plane->value];
            }
        }
    }
}

static void run(const lc_worker *w, lc_rect result)
{
    const lc_window_program *program = w->params;
    lc_rect tile = {result.x + lc_shift_x(&w->step), result.y + lc_shift_y(&w->step), result.width,
                    result.height};
    for (int p = 0; !program->is_direct && p < program->plane_count; p++)
        make_plane(w, tile, p);
    for (int y = 0; y < tile.height; y++) {
        for (int x = 0; x < tile.width; x++) {
            const lc_word *v = run_level(w, tile, program->level_count - 1, tile.x + x, tile.y + y);
            for (int c = 0; c < program->output_count; c++)
                ((lc_word *)lc_plane(w, VALUES + 1 + c))[x] = v[program->outputs[c]];
        }
        lc_worker last = *w;
        last.channels = program->output_count;
        lc_store_planes(&last, result.x, result.y + y, tile.width, VALUES + 1);
    }
}

const lc_cpu_skeleton lc_window_cpu = {choose_tiling, run};
