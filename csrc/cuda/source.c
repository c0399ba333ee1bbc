#include "cuda/source.h"

#include <stdio.h>
#include <string.h>

/* All that is printed of a load. */
typedef struct {
    int8_t is_span, type, channels, step, shifted, viewed;
} load_form;

static load_form form_of(const lc_load *load)
{
    if (!load->node)
        return (load_form){0};
    lc_shape shape = load->node->shape;
    return (load_form){!load->is_table,        shape.type,        shape.channels,
                       lc_compiled_step(load), load->map.shifted, load->map.viewed};
}

static void print_instruction(FILE *out, const lc_stage *stage, int core_channels, int index)
{
    lc_instruction step = stage->expr.code[index];
    const uint16_t *arg = step.arg;
    const char *from_bits = step.is_int ? "int" : "lc_float";
    fprintf(out, "            %s v%d = ", step.is_int ? "int" : "float", index);
    switch (step.opcode) {
    case LC_INPUT: fprintf(out, "raw.in%d.at(i, %d)", arg[0], arg[1]); break;
    case LC_CORE: fprintf(out, "core[i * %d + %d]", core_channels, arg[1]); break;
    case LC_PARAM: fprintf(out, "%s(param[%d])", from_bits, arg[0]); break;
    case LC_CONST: fprintf(out, "%s(0x%xu)", from_bits, lc_const_bits(step)); break;
    case LC_X: fprintf(out, "lc_map_x(source[%d].map, x + i)", arg[0]); break;
    case LC_Y: fprintf(out, "lc_map_y(source[%d].map, y)", arg[0]); break;
    case LC_LOOKUP: {
        load_form table = form_of(&stage->loads[arg[1]]);
        fprintf(out, "look_up<%s, %d>(source[%d], v%d, %d)", lc_type_names[table.type],
                table.channels, arg[1], arg[0], arg[2]);
        break;
    }
    default:
        fprintf(out, "%s(", lc_opcodes[step.opcode].function);
        for (int k = 0; k < lc_opcodes[step.opcode].arity; k++)
            fprintf(out, "%sv%d", k ? ", " : "", arg[k]);
        fputs(")", out);
    }
    fputs(";\n", out);
}

static void print_loads(FILE *out, const lc_stage *stage)
{
    fputs("    template <int P> struct Raw {\n", out);
    for (int i = 0; i < stage->load_count; i++) {
        load_form form = form_of(&stage->loads[i]);
        if (form.is_span)
            fprintf(out, "        Span<%s, %d, P, %d, %s, %s> in%d;\n", lc_type_names[form.type],
                    form.channels, form.step, form.shifted ? "true" : "false",
                    form.viewed ? "true" : "false", i);
    }
    fputs("    };\n    template <int P> LC_METHOD void fetch(Raw<P> &raw, int x, int y) const {\n",
          out);
    for (int i = 0; i < stage->load_count; i++)
        if (form_of(&stage->loads[i]).is_span)
            fprintf(out, "        raw.in%d.fetch(source[%d], x, y);\n", i, i);
    fputs("    }\n    template <int P> LC_METHOD void hint(int x, int y) const {\n", out);
    for (int i = 0; i < stage->load_count; i++)
        if (form_of(&stage->loads[i]).is_span)
            fprintf(out, "        decltype(Raw<P>::in%d)::hint(source[%d], x, y);\n", i, i);
    fputs("    }\n", out);
}

static void print_eval(FILE *out, const lc_stage *stage, int core_channels)
{
    const lc_expr *expr = &stage->expr;
    fputs("    template <int P, typename Core>\n"
          "    LC_METHOD void eval(Raw<P> &raw, int x, int y, Core core, Value *out) const {\n",
          out);
    for (int i = 0; i < stage->load_count; i++)
        if (form_of(&stage->loads[i]).is_span)
            fprintf(out, "        raw.in%d.settle();\n", i);
    fputs("#pragma unroll\n        for (int i = 0; i < P; i++) {\n", out);
    for (int i = 0; i < expr->count; i++)
        print_instruction(out, stage, core_channels, i);
    for (int c = 0; c < expr->output_count; c++)
        fprintf(out, "            out[i * channels + %d] = v%d;\n", c, expr->outputs[c]);
    fputs("        }\n    }\n", out);
}

static int core_channels(const lc_pass *pass)
{
    return pass->core ? pass->core->shape.channels : 0;
}

/* kernels/stage.cuh says what the struct must offer. C++ has no empty arrays, hence the maxima. */
static void print_stage(FILE *out, const lc_pass *pass, const lc_stage *stage, const char *name)
{
    fprintf(out,
            "\nstruct %s {\n"
            "    lc_source source[%d];\n"
            "    unsigned param[%d];\n"
            "    typedef %s Type;\n"
            "    typedef Sample<Type>::Value Value;\n"
            "    static constexpr int channels = %d;\n",
            name, LC_MAX(stage->load_count, 1), LC_MAX(stage->expr.param_count, 1),
            lc_type_names[stage->type], stage->expr.output_count);
    if (stage == &pass->after)
        fprintf(out, "    static constexpr bool clipped = %s;\n",
                pass->placement.clipped ? "true" : "false");
    print_loads(out, stage);
    print_eval(out, stage, core_channels(pass));
    fputs("};\n", out);
}

char *lc_source_text(const lc_pass *pass, const lc_recipe *recipe)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("#include \"stage.cuh\"\n\n", out);
    for (int i = 0; i < recipe->setting_count; i++)
        fprintf(out, "constexpr int %s = %d;\n", recipe->settings[i].name,
                recipe->settings[i].value);
    if (pass->core)
        print_stage(out, pass, &pass->before, "Before");
    print_stage(out, pass, &pass->after, "After");
    fprintf(out, "\n#include \"%s.cuh\"\n", recipe->name);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

static void append(lc_structure *out, const void *data, size_t size)
{
    memcpy(out->bytes + out->size, data, size);
    out->size += size;
}

static void append_stage(lc_structure *out, const lc_stage *stage)
{
    const lc_expr *expr = &stage->expr;
    int counts[] = {stage->type, stage->load_count, expr->count, expr->output_count};
    append(out, counts, sizeof counts);
    append(out, expr->code, expr->count * sizeof *expr->code);
    append(out, expr->outputs, expr->output_count * sizeof *expr->outputs);
    for (int i = 0; i < stage->load_count; i++) {
        load_form form = form_of(&stage->loads[i]);
        append(out, &form, sizeof form);
    }
}

void lc_source_structure(const lc_pass *pass, const lc_recipe *recipe, lc_structure *out)
{
    out->size = 0;
    append(out, recipe->name, strlen(recipe->name) + 1);
    int facts[] = {recipe->setting_count, pass->placement.clipped, core_channels(pass)};
    append(out, facts, sizeof facts);
    for (int i = 0; i < recipe->setting_count; i++)
        append(out, &recipe->settings[i].value, sizeof(int));
    if (pass->core)
        append_stage(out, &pass->before);
    append_stage(out, &pass->after);
}

void lc_source_argument(const lc_stage *stage, lc_stage_argument *out)
{
    size_t sources = LC_MAX(stage->load_count, 1) * sizeof(lc_source);
    size_t params = stage->expr.param_count * sizeof *stage->expr.params;
    memset(out->bytes, 0, sources + params + 8);
    for (int i = 0; i < stage->load_count; i++) {
        lc_source source = lc_load_source(&stage->loads[i]);
        memcpy(out->bytes + i * sizeof source, &source, sizeof source);
    }
    memcpy(out->bytes + sources, stage->expr.params, params);
}
