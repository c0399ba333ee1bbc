#include <assert.h>

#include "base/hash.h"
#include "cuda/config.h"
#include "cuda/cost.h"

_Static_assert(LC_KEY_STAGES == LC_MAX_STEPS + 1 && LC_KEY_LOADS == LC_MAX_LOADS,
               "a key must have room for any pass");

static void append(lc_kernel_key *key, const void *data, size_t size)
{
    memcpy(key->bytes + key->size, data, size);
    key->size += size;
}

static lc_key_load describe_load(const lc_load *load)
{
    if (!load->image)
        return (lc_key_load){0};
    lc_shape shape = load->image->shape;
    return (lc_key_load){!load->is_lookup,     shape.type,        shape.channels,
                         lc_compiled_dx(load), load->map.shifted, load->map.viewed};
}

static lc_key_program describe_program(const lc_expr *expr)
{
    lc_key_program program = {expr->count, expr->param_count, expr->output_count};
    memcpy(program.outputs, expr->outputs, expr->output_count * sizeof *expr->outputs);
    return program;
}

static void append_stage(lc_kernel_key *key, const lc_stage *stage, int skeleton_channels)
{
    lc_key_stage head = {stage->type,
                         stage->load_count,
                         skeleton_channels,
                         lc_stage_is_verbatim(stage),
                         describe_program(&stage->expr),
                         describe_program(&stage->curves)};
    for (int i = 0; i < stage->load_count; i++)
        head.loads[i] = describe_load(&stage->loads[i]);
    append(key, &head, sizeof head);
    append(key, stage->expr.code, stage->expr.count * sizeof(lc_instruction));
    append(key, stage->curves.code, stage->curves.count * sizeof(lc_instruction));
}

void lc_key_make(const lc_pass *pass, const lc_config *config, lc_kernel_key *key)
{
    lc_key_head head = {"", config->setting_count, pass->step_count + 1, pass->placement.clipped};
    assert(strlen(config->kernel) < sizeof head.kernel);
    memcpy(head.kernel, config->kernel, strlen(config->kernel));
    key->size = 0;
    append(key, &head, sizeof head);
    append(key, config->settings, config->setting_count * sizeof *config->settings);
    for (int s = 0; s <= pass->step_count; s++)
        append_stage(key, lc_pass_stage(pass, s), s ? pass->steps[s - 1].task->shape.channels : 0);
    key->hash = lc_hash_bytes(0, key->bytes, key->size);
}
