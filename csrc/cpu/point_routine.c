#include "cpu/point_routine.h"

#include "cpu/interpreter.h"
#include "cpu/mover.h"
#include "cpu/routine.h"

/* With less than this, making a routine and filling its blocks cost more than they save. */
enum { LEAST_WIDTH = LC_CHUNK / 2, LEAST_PIXELS = 1 << 16 };

/* A chunk of one channel of a load, in its own form and in each other that is read. */
typedef uint8_t *chunk[LC_FORM_COUNT];

struct lc_point_routine {
    const lc_stage *stage;
    lc_arena arena;
    lc_routine *routine;
    lc_source sources[LC_MAX_LOADS];
    chunk inputs[LC_MAX_LOADS][LC_MAX_CHANNELS];
    lc_type types[LC_MAX_OUTPUTS];
    const void *outputs[LC_MAX_OUTPUTS];
};

static bool gains(const lc_stage *stage)
{
    const lc_expr *expr = &stage->without_curves;
    if (stage->width < LEAST_WIDTH || (int64_t)stage->width * stage->height < LEAST_PIXELS ||
        expr->count > LC_MAX_CODE - expr->output_count || lc_can_move(stage))
        return false;
    for (int i = 0; i < stage->load_count; i++)
        if (!stage->loads[i].image || (!stage->loads[i].is_lookup && stage->loads[i].map.dx != 1))
            return false;
    for (int i = 0; i < stage->curves.count; i++)
        if (lc_is_slow(stage->curves.code[i].opcode))
            return false;
    for (int i = 0; i < expr->count; i++)
        if (expr->code[i].opcode == LC_X || expr->code[i].opcode == LC_Y)
            return false;
    return true;
}

static lc_routine *translate(const lc_stage *stage, const lc_type *types, lc_arena *arena)
{
    const lc_expr *given = &stage->without_curves;
    lc_draft draft;
    lc_expr *expr = lc_draft_begin(&draft);
    for (int i = 0; i < given->count; i++)
        lc_append(expr, given->code[i]);
    lc_routine_output outputs[LC_MAX_OUTPUTS];
    for (int c = 0; c < given->output_count; c++) /* the stage leaves this rounding to the store */
        outputs[c] = (lc_routine_output){lc_emit_rounded(expr, given->outputs[c], types[c]),
                                         lc_form_of_type(types[c])};
    lc_facts facts[LC_MAX_CODE];
    lc_holding inputs[LC_MAX_CODE];
    for (int i = 0; i < expr->count; i++) {
        facts[i] = lc_facts_in_stage(stage, given, expr->code[i], facts);
        inputs[i] = lc_holding_of_facts(facts[i], expr->code[i].is_int);
    }
    return lc_routine_new(&(lc_routine_source){expr->code, facts, 0, expr->count, given->params,
                                               inputs, stage, .output_count = given->output_count,
                                               .outputs = outputs},
                          arena);
}

/* Gives a chunk memory if it has none; NULL if that fails. */
static uint8_t *memory_of(lc_point_routine *point, uint8_t **place, lc_form form)
{
    if (!*place)
        *place = lc_take_lines(&point->arena, (size_t)LC_CHUNK * lc_form_size(form));
    return *place;
}

static bool set_up(lc_point_routine *point)
{
    const lc_stage *stage = point->stage;
    point->routine = translate(stage, point->types, &point->arena);
    if (!point->routine)
        return false;
    for (int i = 0; i < stage->load_count; i++) {
        lc_shape shape = stage->loads[i].image->shape;
        lc_form own = lc_form_of_type(shape.type);
        point->sources[i] = lc_load_source(&stage->loads[i]);
        for (int c = 0; c < shape.channels && !stage->loads[i].is_lookup; c++)
            if (!memory_of(point, &point->inputs[i][c][own], own))
                return false;
    }
    uint8_t *outputs[LC_MAX_OUTPUTS] = {NULL};
    for (int i = 0; i < point->routine->port_count; i++) {
        lc_port port = point->routine->ports[i];
        const uint16_t *arg = stage->without_curves.code[port.is_output ? 0 : port.index].arg;
        port.link->address =
            port.is_output
                ? memory_of(point, &outputs[port.index], lc_form_of_type(point->types[port.index]))
                : memory_of(point, &point->inputs[arg[0]][arg[1]][port.form], port.form);
        if (!port.link->address)
            return false;
    }
    memcpy(point->outputs, outputs, sizeof outputs);
    return true;
}

bool lc_point_routine_new(const lc_pass *pass, lc_point_routine **made)
{
    *made = NULL;
    if (!gains(&pass->after))
        return true;
    lc_point_routine *point = *made = calloc(1, sizeof **made);
    if (!point)
        return false;
    point->stage = &pass->after;
    for (int i = 0, output = 0; i < pass->output_count; i++)
        for (int c = 0; c < pass->outputs[i]->shape.channels; c++)
            point->types[output++] = pass->outputs[i]->shape.type;
    return set_up(point);
}

void lc_point_routine_free(lc_point_routine *point)
{
    lc_arena_free(&point->arena);
    free(point);
}

static void load(const lc_point_routine *point, int index, int x, int y, int n)
{
    lc_shape shape = point->stage->loads[index].image->shape;
    lc_form own = lc_form_of_type(shape.type);
    void *rows[LC_MAX_CHANNELS];
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        rows[c] = point->inputs[index][c][own];
    lc_split_channels(rows, &point->sources[index], shape, x, y, n);
    for (int c = 0; c < shape.channels; c++)
        for (lc_form form = 0; form < LC_FORM_COUNT; form++)
            if (form != own && point->inputs[index][c][form])
                LC_WIDEST(lc_strand_loops)
                    ->convert[own][form](point->inputs[index][c][form], rows[c], 1, n);
}

const void *const *lc_point_routine_rows(const lc_point_routine *point, int x, int y, int n)
{
    for (int i = 0; i < point->stage->load_count; i++)
        if (!point->stage->loads[i].is_lookup)
            load(point, i, x, y, n);
    lc_routine_run(point->routine, n, (lc_wanted[2]){{0}});
    return point->outputs;
}

void lc_run_point_routine(const lc_point_routine *point, int x, int y, int n, uint8_t *out)
{
    const lc_stage *stage = point->stage;
    int channels = stage->expr.output_count, size = lc_types[stage->type].size;
    for (int done = 0; done < n; done += LC_CHUNK, out += LC_CHUNK * channels * size) {
        int count = LC_MIN(n - done, LC_CHUNK);
        lc_join_channels(out, lc_point_routine_rows(point, x + done, y, count), stage->type,
                         channels, count);
    }
}
