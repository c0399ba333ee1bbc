#include "window/prune.h"

/* Marks the values and planes that are needed, last level first, and sets the reaches. */
static void mark_needed(lc_window_program *program, bool *needed, bool *is_tapped)
{
    for (int c = 0; c < program->output_count; c++)
        needed[program->outputs[c]] = true;
    for (int l = program->level_count - 1; l >= 0; l--) {
        lc_window_level *level = &program->levels[l];
        for (int p = 0; p < program->plane_count; p++) {
            const lc_window_plane *plane = &program->planes[p];
            if (plane->level != l || !is_tapped[p])
                continue;
            level->reach_x = LC_MAX(level->reach_x, plane->reach_x);
            level->reach_y = LC_MAX(level->reach_y, plane->reach_y);
            if (l > 0)
                needed[plane->value] = true;
        }
        for (int i = level->end - 1; i >= level->first; i--) {
            lc_instruction instruction = program->code[i];
            for (int k = 0; needed[i] && k < lc_opcodes[instruction.opcode].arity; k++)
                needed[instruction.arg[k]] = true;
            if (!needed[i] || instruction.opcode != LC_INPUT)
                continue;
            lc_window_plane *plane = &program->planes[instruction.arg[0]];
            lc_offset at =
                program->is_direct ? (lc_offset){0} : lc_tap_offset(program, instruction);
            is_tapped[instruction.arg[0]] = true;
            plane->reach_x = LC_MAX(plane->reach_x, level->reach_x + abs(at.dx));
            plane->reach_y = LC_MAX(plane->reach_y, level->reach_y + abs(at.dy));
        }
    }
}

static uint16_t keep_param(lc_window_program *program, const uint32_t *old_params, int index)
{
    program->params[program->param_count] = old_params[index];
    return program->param_count++;
}

static void keep_planes(lc_window_program *program, const uint32_t *old_params,
                        const bool *is_tapped, uint16_t *renamed)
{
    lc_window_plane planes[LC_WINDOW_PLANES];
    int count = program->plane_count;
    memcpy(planes, program->planes, count * sizeof *planes);
    program->plane_count = 0;
    for (int l = 0; l < program->level_count; l++) {
        for (int p = 0; p < count; p++) {
            if (planes[p].level != l || !is_tapped[p])
                continue;
            if (planes[p].border == LC_CONSTANT)
                planes[p].constant = keep_param(program, old_params, planes[p].constant);
            renamed[p] = program->plane_count;
            program->planes[program->plane_count++] = planes[p];
        }
    }
}

bool lc_prune_window(lc_window_program *program, lc_arena *arena)
{
    const uint32_t *old_params = program->params;
    bool *needed = lc_arena_take(arena, program->count), is_tapped[LC_WINDOW_PLANES] = {false};
    lc_value *renamed = lc_arena_take(arena, program->count * sizeof *renamed);
    program->params = lc_arena_take(arena, program->param_count * sizeof *old_params);
    if (!needed || !renamed || !program->params)
        return false;
    mark_needed(program, needed, is_tapped);
    uint16_t new_plane[LC_WINDOW_PLANES] = {0};
    program->count = program->param_count = 0; /* in place: writing never overtakes reading */
    keep_planes(program, old_params, is_tapped, new_plane);
    for (int l = 1; l < program->level_count; l++) {
        int first = program->count;
        for (int i = program->levels[l].first; i < program->levels[l].end; i++) {
            lc_instruction instruction = program->code[i];
            if (!needed[i])
                continue;
            for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
                instruction.arg[k] = renamed[instruction.arg[k]];
            if (instruction.opcode == LC_INPUT)
                instruction.arg[0] = new_plane[instruction.arg[0]];
            else if (instruction.opcode == LC_PARAM)
                instruction.arg[0] = keep_param(program, old_params, instruction.arg[0]);
            else if (instruction.opcode == LC_CURVE)
                instruction.arg[1] = keep_param(program, old_params, instruction.arg[1]);
            program->code[program->count] = instruction;
            program->facts[program->count] = program->facts[i];
            renamed[i] = program->count++;
        }
        program->levels[l].first = first;
        program->levels[l].end = program->count;
    }
    for (int p = 0; p < program->plane_count; p++)
        if (program->planes[p].level > 0)
            program->planes[p].value = renamed[program->planes[p].value];
    for (int c = 0; c < program->output_count; c++)
        program->outputs[c] = renamed[program->outputs[c]];
    return true;
}
