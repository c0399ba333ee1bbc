/* The workspace has a row for each part: see kernels/statistics/project.h. */
#include "cpu/measure.h"
#include "skeletons/statistics/reduce.h"

static int side_of(lc_shape shape, int axis)
{
    return axis == 0 ? shape.width : shape.height;
}

static lc_shape workspace_shape(const lc_task *task)
{
    int axis = ((const lc_project *)task->params)->axis;
    lc_shape input = task->inputs[0]->shape;
    return (lc_shape){2 * side_of(input, !axis),
                      LC_DIV_UP(side_of(input, axis), LC_PART_LENGTH(axis)), input.channels,
                      LC_I32};
}

/* Both phases have the same block, so that a launch which suits one suits the other. */
static lc_status configure(const lc_pass *pass, const lc_card *card, int phase, lc_config *config,
                           lc_error *err)
{
    const lc_project *project = lc_pass_params(pass);
    const lc_stage *before = lc_pass_before(pass);
    const lc_type_facts *type = &lc_types[before->type];
    lc_shape totals = pass->outputs[1]->shape;
    lc_stage_cost cost = lc_cost_of(before);
    int lines = totals.width / 2, warps = project->axis == 0 ? 4 : LC_PROJECT_WARPS;
    int pixels = type->size == 4      ? LC_PROJECT_RUN
                 : project->axis == 0 ? lc_run_length(pass, 1, totals.channels == 3 ? 48 : 16, 48)
                                      : LC_MIN(lc_run_length(pass, 1, 24, 24), LC_PROJECT_WARPS);
    int depth = 4;
    while (depth > 1 &&
           (depth * pixels * cost.total > 64 || depth * pixels * cost.instructions > 512))
        depth /= 2;
    lc_config_set(config, "PHASE", phase);
    lc_config_set(config, "AXIS", project->axis);
    lc_config_set(config, "HOW", phase == 0 && project->how == LC_MEAN ? LC_SUM : project->how);
    lc_config_set(config, "IS_FLOAT", type->is_float);
    lc_config_set(config, "GIVES_FLOAT", lc_types[pass->after.type].is_float);
    lc_config_set(config, "PIXELS", pixels);
    lc_config_set(config, "DEPTH", depth);
    int own = (project->axis == 0 ? 1 : pixels) * totals.channels * (type->size == 4 ? 2 : 1);
    lc_config_resident(config, card, 32 * warps,
                       LC_MAX(24 + own + depth * lc_load_registers(before, pixels), 64));
    config->item_bytes = phase == 0 ? pixels * cost.widest : (int)sizeof(double);
    if (phase == 1)
        return lc_config_tiles(config, LC_DIV_UP(lines * totals.channels, 32 * warps), 1,
                               32 * warps, err);
    return lc_config_tiles(config, LC_DIV_UP(lines, project->axis == 0 ? warps : 32 * pixels),
                           totals.height, 32 * warps, err);
}

static lc_status configure_parts(const lc_pass *pass, const lc_card *card, lc_config *config,
                                 lc_error *err)
{
    return configure(pass, card, 0, config, err);
}

static lc_status configure_lines(const lc_pass *pass, const lc_card *card, lc_config *config,
                                 lc_error *err)
{
    return configure(pass, card, 1, config, err);
}

/* The columns of a tile that collapses y. */
enum { STRIP = 4 * LC_CHUNK };

/* A tile is one part of some lines. Along y, there is a plane of doubles for each channel. */
static lc_tiling choose_part_tiling(const lc_pass *pass)
{
    const lc_stage *input = lc_pass_before(pass);
    if (((const lc_project *)lc_pass_params(pass))->axis == 0)
        return (lc_tiling){LC_PART_LENGTH(0), LC_MAX(lc_row_tiling(pass).height, 8)};
    return (lc_tiling){STRIP, LC_PART_LENGTH(1), input->expr.output_count,
                       2 * LC_MIN(input->width, STRIP)};
}

static double *totals_of(const lc_worker *worker, int part, int line)
{
    const lc_target *workspace = &worker->step.extra_output;
    return (double *)(workspace->address + part * workspace->pitch) +
           (ptrdiff_t)line * worker->channels;
}

static void empty(double *totals, int n, int how)
{
    for (int i = 0; i < n; i++)
        totals[i] = lc_empty_total(how);
}

static void add_up_row(const lc_worker *worker, int left, int y, int width)
{
    int how = ((const lc_project *)worker->params)->how;
    int used = LC_MIN(LC_DIV_UP(width, LC_PROJECT_RUN), 32);
    double lanes[LC_MAX_CHANNELS][32];
    for (int c = 0; c < worker->channels; c++)
        empty(lanes[c], used, how);
    for (int x = 0; x < width; x += LC_CHUNK) {
        int n = LC_MIN(width - x, LC_CHUNK);
        const void *const *planes = lc_interpret(worker->before, left + x, y, n, NULL);
        for (int c = 0; c < worker->channels; c++)
            LC_BEST(lc_measure_loops)->add_along(lanes[c], planes[c], worker->input->type, how, n);
    }
    for (int c = 0; c < worker->channels; c++) {
        for (int distance = 1; distance < used; distance *= 2)
            for (int i = 0; i + distance < used; i += 2 * distance)
                lanes[c][i] = lc_combine(how, lanes[c][i], lanes[c][i + distance]);
        totals_of(worker, left / LC_PART_LENGTH(0), y)[c] = lanes[c][0];
    }
}

static void add_up_columns(const lc_worker *worker, lc_rect tile)
{
    int how = ((const lc_project *)worker->params)->how, channels = worker->channels;
    bool is_ordered = lc_types[worker->input->type].is_float && how < LC_LEAST;
    int turns = is_ordered ? LC_MIN(LC_PROJECT_WARPS, tile.height) : 1;
    double *totals = totals_of(worker, tile.y / LC_PART_LENGTH(1), tile.x);
    empty(totals, tile.width * channels, how);
    for (int turn = 0; turn < turns; turn++) {
        for (int c = 0; c < channels; c++)
            empty(lc_plane(worker, c), tile.width, how);
        for (int y = tile.y + turn; y < tile.y + tile.height; y += turns) {
            for (int x = 0; x < tile.width; x += LC_CHUNK) {
                int n = LC_MIN(tile.width - x, LC_CHUNK);
                const void *const *planes = lc_interpret(worker->before, tile.x + x, y, n, NULL);
                for (int c = 0; c < channels; c++)
                    LC_BEST(lc_measure_loops)
                        ->add_each((double *)lc_plane(worker, c) + x, planes[c],
                                   worker->input->type, how, n);
            }
        }
        for (int c = 0; c < channels; c++) {
            const double *own = lc_plane(worker, c);
            for (int x = 0; x < tile.width; x++)
                totals[x * channels + c] = lc_combine(how, totals[x * channels + c], own[x]);
        }
    }
}

static void run_parts(const lc_worker *worker, lc_rect tile)
{
    if (((const lc_project *)worker->params)->axis == 1)
        add_up_columns(worker, tile);
    else
        for (int y = tile.y; y < tile.y + tile.height; y++)
            add_up_row(worker, tile.x, y, tile.width);
}

/* A tile is many whole lines. */
static lc_tiling choose_line_tiling(const lc_pass *pass)
{
    enum { LINES = 8192 };
    bool along_x = ((const lc_project *)lc_pass_params(pass))->axis == 0;
    return along_x ? (lc_tiling){LC_MAX_SIDE, LINES} : (lc_tiling){LINES, LC_MAX_SIDE};
}

static void run_lines(const lc_worker *worker, lc_rect tile)
{
    const lc_project *project = worker->params;
    bool along_x = project->axis == 0;
    for (int i = 0; i < (along_x ? tile.height : tile.width); i++) {
        int line = i + (along_x ? tile.y : tile.x);
        for (int c = 0; c < worker->channels; c++)
            lc_sample_set(lc_result_pixel(worker, along_x ? 0 : line, along_x ? line : 0),
                          worker->pass->after.type, c,
                          lc_finish_line(project->axis, project->how,
                                         along_x ? tile.width : tile.height,
                                         totals_of(worker, 0, line) + c,
                                         worker->step.extra_output.pitch / sizeof(double)));
    }
}

const lc_skeleton lc_skeleton_project = {
    .stores_itself = true,
    .workspace_shape = workspace_shape,
    .extra_phases = 1,
    .cuda = (const lc_cuda_skeleton[]){{"statistics/project", configure_parts},
                                       {"statistics/project", configure_lines}},
    .cpu =
        (const lc_cpu_skeleton[]){{choose_part_tiling, run_parts}, {choose_line_tiling, run_lines}},
};
