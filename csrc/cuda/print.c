#include "cuda/print.h"

#include <stdio.h>
#include <stdlib.h>

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static const lc_instruction *code_of(const lc_key_stage *stage)
{
    return (const lc_instruction *)(stage + 1);
}

static void print_instruction(FILE *out, const lc_key_stage *stage, int index)
{
    lc_instruction instruction = code_of(stage)[index];
    const uint16_t *arg = instruction.arg;
    const char *from_bits = instruction.is_int ? "int" : "lc_float";
    fprintf(out, "            %s v%d = ", instruction.is_int ? "int" : "float", index);
    switch (instruction.opcode) {
    case LC_INPUT: fprintf(out, "raw.in%d.at(i, %d)", arg[0], arg[1]); break;
    case LC_SKELETON_RESULT:
        fprintf(out, "skeleton_result[i * %d + %d]", stage->skeleton_channels, arg[1]);
        break;
    case LC_PARAM: fprintf(out, "%s(param[%d])", from_bits, arg[0]); break;
    case LC_CONST: fprintf(out, "%s(0x%xu)", from_bits, lc_const_bits(instruction)); break;
    case LC_X: fprintf(out, "lc_map_x(source[%d].map, x + i)", arg[0]); break;
    case LC_Y: fprintf(out, "lc_map_y(source[%d].map, y)", arg[0]); break;
    case LC_LOOKUP: {
        lc_key_load table = stage->loads[arg[1]];
        fprintf(out, "look_up<%s, %d>(source[%d], v%d, %d)", lc_type_names[table.type],
                table.channels, arg[1], arg[0], arg[2]);
        break;
    }
    default:
        fprintf(out, "%s(", lc_opcodes[instruction.opcode].function);
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
            fprintf(out, "%sv%d", k ? ", " : "", arg[k]);
        fputs(")", out);
    }
    fputs(";\n", out);
}

static void print_loads(FILE *out, const lc_key_stage *stage)
{
    fputs("    template <int P> struct Raw {\n", out);
    for (int i = 0; i < stage->load_count; i++) {
        lc_key_load load = stage->loads[i];
        if (load.loads_run)
            fprintf(out, "        Load<%s, %d, P, %d, %s, %s> in%d;\n", lc_type_names[load.type],
                    load.channels, load.dx, truth(load.shifted), truth(load.viewed), i);
    }
    fputs("    };\n    template <int P> LC_METHOD void fetch(Raw<P> &raw, int x, int y) const {\n",
          out);
    for (int i = 0; i < stage->load_count; i++)
        if (stage->loads[i].loads_run)
            fprintf(out, "        raw.in%d.fetch(source[%d], x, y);\n", i, i);
    fputs("    }\n    template <int P> LC_METHOD void prefetch(int x, int y) const {\n", out);
    for (int i = 0; i < stage->load_count; i++)
        if (stage->loads[i].loads_run)
            fprintf(out, "        decltype(Raw<P>::in%d)::prefetch(source[%d], x, y);\n", i, i);
    fputs("    }\n", out);
}

static void print_eval(FILE *out, const lc_key_stage *stage)
{
    fputs("    template <int P, typename Result>\n"
          "    LC_METHOD void eval(Raw<P> &raw, int x, int y, Result skeleton_result,\n"
          "                        Value *out) const {\n",
          out);
    for (int i = 0; i < stage->load_count; i++)
        if (stage->loads[i].loads_run)
            fprintf(out, "        raw.in%d.realign();\n", i);
    fputs("#pragma unroll\n        for (int i = 0; i < P; i++) {\n", out);
    for (int i = 0; i < stage->instruction_count; i++)
        print_instruction(out, stage, i);
    for (int c = 0; c < stage->output_count; c++)
        fprintf(out, "            out[i * channels + %d] = v%d;\n", c, stage->outputs[c]);
    fputs("        }\n    }\n", out);
}

/* kernels/stage/stage.cuh says what the struct must offer, and cuda/run.c fills it. C++ has no
 * empty arrays, so each has at least one element. */
static void print_stage(FILE *out, const lc_key_head *head, const lc_key_stage *stage, int index)
{
    bool is_last = index == head->stage_count - 1;
    fprintf(out, "\nstruct %s", is_last ? "After" : "Before");
    if (index > 0 && !is_last)
        fprintf(out, "%d", index + 1);
    fprintf(out,
            " {\n"
            "    lc_source source[%d];\n"
            "    unsigned param[%d];\n"
            "    typedef %s Type;\n"
            "    typedef Sample<Type>::Value Value;\n"
            "    static constexpr int channels = %d;\n"
            "    static constexpr bool verbatim = %s;\n",
            LC_MAX(stage->load_count, 1), LC_MAX(stage->param_count, 1), lc_type_names[stage->type],
            stage->output_count, truth(stage->is_verbatim));
    if (is_last)
        fprintf(out, "    static constexpr bool clipped = %s;\n", truth(head->clipped));
    print_loads(out, stage);
    print_eval(out, stage);
    fputs("};\n", out);
}

static void print_key(FILE *out, const lc_kernel_key *key)
{
    const lc_key_head *head = (const lc_key_head *)key->bytes;
    const lc_setting *settings = (const lc_setting *)(head + 1);
    fputs("#include \"stage/stage.cuh\"\n\n", out);
    for (int i = 0; i < head->setting_count; i++)
        fprintf(out, "constexpr int %s = %d;\n", settings[i].name, settings[i].value);
    const lc_key_stage *stage = (const lc_key_stage *)(settings + head->setting_count);
    for (int i = 0; i < head->stage_count; i++) {
        print_stage(out, head, stage, i);
        stage = (const lc_key_stage *)(code_of(stage) + stage->instruction_count);
    }
    fprintf(out, "\n#include \"%s.cuh\"\n", head->kernel);
}

char *lc_print_kernel(const lc_kernel_key *key)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print_key(out, key);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
