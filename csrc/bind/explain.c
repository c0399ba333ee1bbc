/* A plan as Lua tables. Making those can run finalisers, which could walk the graph again, so the
 * plan is first copied out into the call's scope. */
#include "bind/launch.h"
#include "cuda/cuda.h"
#include "cuda/tuning.h"
#include "plan/plan.h"

/* The card for which an image on the CPU shows its kernels. */
static const lc_card usual_card = {.name = "H100",
                                   .major = 9,
                                   .sms = 132,
                                   .threads_per_sm = 2048,
                                   .blocks_per_sm = 32,
                                   .registers_per_sm = 65536,
                                   .shared_per_sm = 228 << 10,
                                   .shared_per_block = 227 << 10};

typedef struct {
    const char **ops;
    int op_count;
    size_t bytes;
    lc_recipe recipe;
    char *source;
} summary;

static lc_status summarise(lc_call *call, lc_pass *pass, const lc_launch *launch, summary *out)
{
    lc_device *device = pass->target->device;
    lc_structure structure;
    LC_TRY(lc_cuda_card(device)
               ? lc_tuned_recipe(device, pass, launch, &out->recipe, &structure, call->err)
               : lc_recipe_make(pass, &usual_card, launch, &out->recipe, call->err));
    if (!(out->ops = lc_scratch(call, pass->steps.count, sizeof *out->ops)))
        return call->err->status;
    out->op_count = lc_pass_ops(pass, out->ops);
    out->bytes = lc_pass_bytes(pass);
    out->source = lc_source_text(pass, &out->recipe);
    if (out->source && lc_list_add(&call->scope->memory, out->source))
        return LC_OK;
    free(out->source);
    return lc_fail_memory(call->err);
}

static void push_summary(lua_State *L, const summary *pass)
{
    lua_createtable(L, 0, 8);
    lua_createtable(L, pass->op_count, 0);
    for (int i = 0; i < pass->op_count; i++) {
        lua_pushstring(L, pass->ops[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "ops");
    lc_set_integer(L, "bytes", (int64_t)pass->bytes);
    lc_push_launch(L, &pass->recipe.launch);
    lua_setfield(L, -2, "launch");
    lc_set_string(L, "source", pass->source);
    lua_pushfstring(L, "lucida_%s", pass->recipe.name);
    lua_setfield(L, -2, "kernel");
    lc_set_integer(L, "width", pass->recipe.cover.columns);
    lc_set_integer(L, "height", pass->recipe.cover.rows);
    lc_set_integer(L, "element_bytes", pass->recipe.piece_bytes);
}

static lc_status explain(lua_State *L, lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_launch launch;
    LC_TRY(lc_read_launch(call, &launch));
    lc_plan plan;
    lc_status status = lc_plan_make(image, call->engine->fuse, &plan, call->err);
    int count = plan.passes.count;
    summary *passes = status == LC_OK ? lc_scratch(call, count + 1, sizeof *passes) : NULL;
    for (int i = 0; passes && status == LC_OK && i < count; i++)
        status = summarise(call, plan.passes.items[i], &launch, &passes[i]);
    lc_plan_free(&plan);
    if (!passes || status != LC_OK)
        return call->err->status;

    lua_createtable(L, 0, 2);
    lc_set_string(L, "device", image->device->id);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        push_summary(L, &passes[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "passes");
    lua_rawgeti(L, LUA_REGISTRYINDEX, lc_state_of(L)->plan_meta);
    lua_setmetatable(L, -2);
    return LC_OK;
}

const lc_lua_function lc_lua_explain = {
    {.name = "explain",
     .doc = "The passes that computing the image would run; it runs nothing, and prints as a "
            "table. On the CPU, `launch` and `source` are those that a GPU would use.",
     .returns = "lucida.Plan",
     .params = {LC_SELF},
     .options = {LC_LAUNCH_OPTIONS}},
    explain};
