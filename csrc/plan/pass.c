#include "plan/pass.h"

#include "device/tables.h"

static size_t area_bytes(const lc_task *image)
{
    return lc_packed_size(lc_area_shape(image));
}

/* The image that an instruction reads in order, or NULL. */
static const lc_task *image_read_by(const lc_stage *stage, lc_instruction instruction)
{
    if (instruction.opcode == LC_INPUT)
        return stage->load_count == 1 && stage->loads->map.dx == 1 ? stage->loads->image : NULL;
    for (int i = 0; instruction.opcode == LC_SKELETON_RESULT && i < stage->task_count; i++)
        if (stage->tasks[i]->kind == LC_TASK_SKELETON)
            return stage->tasks[i];
    return NULL;
}

bool lc_stage_is_verbatim(const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    for (int c = 0; c < expr->output_count; c++) {
        lc_instruction instruction = expr->code[expr->outputs[c]];
        const lc_task *image = image_read_by(stage, instruction);
        if (!image || instruction.opcode != expr->code[0].opcode || instruction.arg[1] != c ||
            image->shape.type != stage->type || image->shape.channels != expr->output_count)
            return false;
    }
    return expr->output_count > 0;
}

int lc_pass_reads(const lc_pass *pass, lc_read reads[LC_MAX_READS])
{
    int count = 0;
    for (int s = 0; s <= pass->step_count; s++) {
        const lc_stage *stage = lc_pass_stage(pass, s);
        size_t pixels = (size_t)stage->width * stage->height;
        for (int i = 0; i < stage->load_count; i++) {
            lc_task *image = stage->loads[i].image;
            if (image)
                reads[count++] = (lc_read){
                    image, LC_MIN(pixels * lc_pixel_size(image->shape), area_bytes(image))};
        }
    }
    for (int s = 0; s < pass->step_count; s++) {
        const lc_task *task = pass->steps[s].task;
        for (int i = 1; !task->joins_inputs && i < task->input_count; i++) {
            lc_shape shape = task->inputs[i]->shape;
            size_t each_pixel = (size_t)task->area.width * task->area.height * lc_pixel_size(shape);
            reads[count++] =
                (lc_read){task->inputs[i], LC_MIN(each_pixel, area_bytes(task->inputs[i]))};
        }
    }
    return count;
}

size_t lc_pass_bytes_written(const lc_pass *pass)
{
    if (lc_pass_is_joint(pass)) {
        size_t total = 0;
        for (int i = 0; i < pass->output_count; i++)
            total += area_bytes(pass->outputs[i]);
        return total;
    }
    if (pass->output_count > 1)
        return lc_pass_last_task(pass)->bytes_written;
    const lc_stage *after = &pass->after;
    size_t row = (size_t)after->width * after->expr.output_count * lc_types[after->type].size;
    /* With an odd number of interleaved columns, the last pair is stored only in half. */
    return LC_MIN(row, lc_row_size(lc_area_shape(pass->outputs[0]))) * after->height;
}

/* A joint pass's loads of one image are taken to be parts of it, as the halves of a split are. */
static size_t bytes_read(const lc_pass *pass, const lc_read *reads, int index)
{
    size_t left = area_bytes(reads[index].image);
    for (int i = 0; lc_pass_is_joint(pass) && i < index; i++)
        left -= reads[i].image == reads[index].image ? LC_MIN(reads[i].bytes, left) : 0;
    return lc_pass_is_joint(pass) ? LC_MIN(reads[index].bytes, left) : reads[index].bytes;
}

size_t lc_pass_bytes(const lc_pass *pass)
{
    size_t total = lc_pass_bytes_written(pass);
    lc_read reads[LC_MAX_READS];
    for (int i = lc_pass_reads(pass, reads) - 1; i >= 0; i--)
        total += bytes_read(pass, reads, i);
    for (int s = 0; s < pass->step_count; s++)
        total += pass->steps[s].task->table ? pass->steps[s].task->table->size : 0;
    return total;
}

const char *lc_pass_reason(const lc_pass *pass)
{
    const lc_task *output = pass->outputs[0];
    if (output->kind == LC_TASK_ASSEMBLY && output->layout != LC_ALTERNATE_COLUMNS)
        return "each part of a join or merge has a pass of its own";
    if (output->is_result)
        return "it makes a result";
    return output->why_cut ? output->why_cut : "a later pass reads it straight from memory";
}

/* Of the pass's tasks, its output included, the oldest one that is newer than `number`; or NULL. */
static const lc_task *next_task(const lc_pass *pass, int number)
{
    const lc_task *next = pass->outputs[0]->number > number ? pass->outputs[0] : NULL;
    for (int s = 0; next && s <= pass->step_count; s++) {
        const lc_stage *stage = lc_pass_stage(pass, s);
        for (int i = 0; i < stage->task_count; i++)
            if (stage->tasks[i]->number > number && stage->tasks[i]->number < next->number)
                next = stage->tasks[i];
    }
    return next;
}

const char **lc_pass_ops(const lc_pass *pass)
{
    int most = 1, count = 0;
    for (int s = 0; s <= pass->step_count; s++)
        most += lc_pass_stage(pass, s)->task_count;
    const lc_node *const *parts = pass->step_count ? lc_pass_last_task(pass)->parts : NULL;
    for (int i = 0; parts && parts[i]; i++)
        most++;
    const char **names = calloc(most + 1, sizeof *names);
    const lc_node *last = NULL;
    for (const lc_task *task = NULL; names && (task = next_task(pass, task ? task->number : -1));) {
        const lc_node *const alone[] = {task->node, NULL};
        bool has_parts = parts && task->parts == parts;
        for (const lc_node *const *node = has_parts ? parts : alone; *node; last = *node++)
            if (!last || (*node)->call != last->call)
                names[count++] = (*node)->op;
    }
    return names;
}
