/* A level is printed an instruction at a time, each for all the pixels of a patch's row. So few
 * values are alive at once, and a division needs one test for the whole row. */
#include <stdlib.h>

#include "cuda/window/shortcuts.h"

typedef struct {
    FILE *out;
    const lc_window_key *key;
    const lc_facts *facts;
    const lc_instruction *code;
    const lc_key_stage *before;
    const lc_value_notes *notes;
    const lc_value *outputs;
} printer;

static const char *type_name(bool is_int)
{
    return is_int ? "int" : "float";
}

/* Such a value compares as its bits do. */
static bool is_plain(lc_facts facts)
{
    return facts.is_whole && !facts.may_be_minus_zero;
}

/* A quicker function than the instruction's own, if one gives the same result here. NULL if the
 * whole row is done at once. */
static const char *function_of(const printer *p, lc_value v)
{
    lc_instruction instruction = p->code[v];
    const lc_opcode_info *info = &lc_opcodes[instruction.opcode];
    lc_facts a = p->facts[instruction.arg[0]], b = p->facts[instruction.arg[info->arity > 1]];
    bool is_exact =
        p->facts[v].is_whole && p->facts[v].low > INT32_MIN && p->facts[v].high < INT32_MAX;
    switch (instruction.opcode) {
    case LC_MINIMUM: return is_plain(a) && is_plain(b) ? "fminf" : info->function;
    case LC_MAXIMUM: return is_plain(a) && is_plain(b) ? "fmaxf" : info->function;
    case LC_IADD: return is_exact ? "add_small" : info->function;
    case LC_ISUB: return is_exact ? "subtract_small" : info->function;
    case LC_IMUL: return is_exact ? "multiply_small" : info->function;
    case LC_SQRT:
        if (p->notes[v].byte_uses == p->notes[v].uses)
            return a.is_whole               ? "root_for_byte<true>"
                   : p->notes[v].needs_neat ? "root_for_byte<Neat>"
                                            : "root_for_byte<false>";
        return a.is_whole && a.low >= 0 ? "sqrt_of_whole" : NULL;
    case LC_EXP: return a.is_uniform ? info->function : NULL;
    case LC_DIV: return b.is_uniform && !a.is_uniform ? NULL : info->function;
    default: return info->function;
    }
}

/* Prints a sum or difference as one multiply-add, if one of its terms is an exact product. Returns
 * whether that is all; if it holds only for neat numbers, the plain form must follow. */
static bool print_fused(const printer *p, lc_value v)
{
    const uint16_t *arg = p->code[v].arg;
    int k = lc_fused_term(p->code[v], p->notes);
    if (k < 0)
        return false;
    const uint16_t *factor = p->code[arg[k]].arg;
    bool subtracts = p->code[v].opcode == LC_SUB, needs_neat = p->notes[arg[k]].needs_neat;
    fprintf(p->out, "%slc_fma(%sv%d[i], v%d[i], %sv%d[i])%s", needs_neat ? "Neat ? " : "",
            subtracts && k == 1 ? "-" : "", factor[0], factor[1], subtracts && k == 0 ? "-" : "",
            arg[!k], needs_neat ? " : " : "");
    return !needs_neat;
}

static void print_arithmetic(const printer *p, lc_value v, const char *function)
{
    lc_instruction instruction = p->code[v];
    const uint16_t *arg = instruction.arg;
    const lc_value_notes *notes = &p->notes[v];
    if (notes->line == LC_REGROUPED) {
        fprintf(p->out, notes->needs_neat ? "Neat ? v%d[i] + line%d[i] : " : "v%d[i] + line%d[i]",
                notes->before_line, v);
        if (!notes->needs_neat)
            return;
    } else if (print_fused(p, v)) {
        return;
    }
    fprintf(p->out, "%s(", function);
    for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++)
        fprintf(p->out, "%sv%d[i]", k ? ", " : "", arg[k]);
    fputs(")", p->out);
}

static void print_expression(const printer *p, lc_value v, const char *function)
{
    lc_instruction instruction = p->code[v];
    const uint16_t *arg = instruction.arg;
    const char *from_bits = instruction.is_int ? "int" : "lc_float";
    switch (instruction.opcode) {
    case LC_INPUT:
        if (p->key->is_direct)
            fprintf(p->out, "far%d_%d.at<Plane%d>(in, i)", arg[1], p->key->planes[arg[0]].border,
                    arg[0]);
        else
            fprintf(p->out, "taps%d.at(i%+d, j%+d)", arg[0], (int16_t)arg[1], (int16_t)arg[2]);
        break;
    case LC_PARAM: fprintf(p->out, "%s(in.param(%d))", from_bits, arg[0]); break;
    case LC_CONST: fprintf(p->out, "%s(0x%xu)", from_bits, lc_const_bits(instruction)); break;
    case LC_X: fputs("in.image_x(left + spot.x + i)", p->out); break;
    case LC_Y: fputs("in.image_y(top + spot.y + j)", p->out); break;
    case LC_CURVE: fprintf(p->out, "%s(in.table(%d, v%d[i]))", from_bits, arg[1], arg[0]); break;
    case LC_LOOKUP: {
        lc_key_load table = p->before->loads[arg[1]];
        fprintf(p->out, "look_up<%s, %d>(in.before.source[%d], v%d[i], %d)",
                lc_type_names[table.type], table.channels, arg[1], arg[0], arg[2]);
        break;
    }
    default: print_arithmetic(p, v, function);
    }
}

/* Prints the sum of the taps that a regrouped sum has taken from its last line. */
static void print_line(const printer *p, lc_value v, int pixels)
{
    const uint16_t *arg = p->code[v].arg;
    bool goes_on = p->notes[arg[0]].line == LC_REGROUPED;
    fprintf(p->out, "            float line%d[%d]; EACH_%d(line%d[i] = %s%d[i] + v%d[i]);\n", v,
            pixels, pixels, v, goes_on ? "line" : "v", goes_on ? arg[0] : p->code[arg[0]].arg[1],
            arg[1]);
}

static void print_value(const printer *p, lc_value v, int pixels)
{
    lc_instruction instruction = p->code[v];
    const uint16_t *arg = instruction.arg;
    const char *function = lc_opcodes[instruction.opcode].function ? function_of(p, v) : "";
    fprintf(p->out, "            %s v%d[%d]; ", type_name(instruction.is_int), v, pixels);
    if (function) {
        fprintf(p->out, "EACH_%d(v%d[i] = ", pixels, v);
        print_expression(p, v, function);
        fputs(");\n", p->out);
    } else if (instruction.opcode != LC_DIV) {
        fprintf(p->out, "%s(v%d, v%d);\n",
                instruction.opcode == LC_EXP ? "exponentiate" : "take_roots", arg[0], v);
    } else {
        const char *is_neat = p->notes[v].needs_neat ? "Neat" : "false";
        fprintf(p->out, "divide_all<%s, %s>(v%d, v%d[0], v%d);\n",
                p->facts[arg[0]].is_whole ? "true" : is_neat, is_neat, arg[0], arg[1], v);
    }
}

/* If this is the level's first tap in its row of its plane, prints the load of that row. A patch's
 * later rows find it loaded already, by a tap further down. */
static void print_row_load(const printer *p, lc_window_level level, int v, int rows)
{
    const uint16_t *arg = p->code[v].arg;
    int dy = (int16_t)arg[2], fresh = rows;
    for (int other = level.first; other < level.end; other++) {
        lc_instruction tap = p->code[other];
        if (tap.opcode != LC_INPUT || tap.arg[0] != arg[0] || !p->notes[other].uses)
            continue;
        int below = (int16_t)tap.arg[2] - dy;
        if (below == 0 && other < v)
            return;
        fresh = below > 0 ? LC_MIN(fresh, below) : fresh;
    }
    fputs("            ", p->out);
    if (fresh < rows)
        fprintf(p->out, "if (j < %d) ", fresh);
    fprintf(p->out, "taps%d.load(in, spot, j%+d);\n", arg[0], dy);
}

/* Likewise in a direct program, for the first tap with its offset and border. */
static void print_far_load(const printer *p, lc_window_level level, int v, int pixels)
{
    const uint16_t *arg = p->code[v].arg;
    int border = p->key->planes[arg[0]].border;
    for (int other = level.first; other < v; other++) {
        lc_instruction tap = p->code[other];
        if (tap.opcode == LC_INPUT && tap.arg[1] == arg[1] && p->notes[other].uses &&
            p->key->planes[tap.arg[0]].border == border)
            return;
    }
    fprintf(p->out, "            FarTaps<%d, %d> far%d_%d(in, spot, %d);\n", pixels, border, arg[1],
            border, arg[1]);
}

static void print_span(FILE *out, lc_span span)
{
    fprintf(out, "Span<%d, %d, %d, %d>", span.left, span.top, span.right, span.bottom);
}

static void print_plane(const printer *p, int i)
{
    static const char *const borders[] = {[LC_REPLICATE] = "LC_REPLICATE",
                                          [LC_MIRROR] = "LC_MIRROR",
                                          [LC_WRAP] = "LC_WRAP",
                                          [LC_CONSTANT] = "LC_CONSTANT"};
    const lc_window_plane *plane = &p->key->planes[i];
    const lc_plane_layout *layout = &p->key->layout.planes[i];
    const char *type = plane->is_int ? "i32" : "f32";
    if (lc_plane_is_copied(plane, p->before->is_verbatim))
        type = lc_type_names[p->before->type];
    fprintf(p->out, "struct Plane%d : Plane<%s, ", i, type);
    print_span(p->out, layout->span);
    fprintf(p->out,
            ", %d, %d> {\n    static constexpr int border = %s, constant = %d, reach_x = %d, "
            "reach_y = %d",
            layout->offset, layout->pitch, borders[plane->border], plane->constant, plane->reach_x,
            plane->reach_y);
    if (plane->level == 0)
        fprintf(p->out, ", channel = %d", plane->value);
    fputs(";\n};\n", p->out);
}

static void print_run(const printer *p, int l)
{
    const lc_window_key *key = p->key;
    lc_window_level level = key->levels[l];
    lc_level_layout layout = key->layout.levels[l];
    fputs("    template <bool Neat, typename Give>\n"
          "    static LC_METHOD void run(const Inputs &in, Spot spot, "
          "Give give) {\n",
          p->out);
    lc_span taps[LC_WINDOW_PLANES];
    lc_find_taps(p->code, level, taps);
    for (int i = 0; !key->is_direct && i < key->plane_count; i++) {
        if (taps[i].left == taps[i].right)
            continue;
        fprintf(p->out, "        Taps<Level%d, Plane%d, ", l, i);
        print_span(p->out, taps[i]);
        fprintf(p->out, "> taps%d;\n", i);
    }
    fputs("#pragma unroll\n        for (int j = 0; j < rows; j++) {\n", p->out);
    for (int v = level.first; v < level.end; v++) {
        if (!p->notes[v].uses)
            continue;
        if (p->code[v].opcode == LC_INPUT && key->is_direct)
            print_far_load(p, level, v, layout.pixels);
        else if (p->code[v].opcode == LC_INPUT)
            print_row_load(p, level, v, layout.rows);
        else if (p->notes[v].line == LC_REGROUPED)
            print_line(p, v, layout.pixels);
        print_value(p, v, layout.pixels);
    }
    fputs("            give(j", p->out);
    for (int i = 0; i < key->plane_count; i++)
        if (key->planes[i].level == l)
            fprintf(p->out, ", v%d", key->planes[i].value);
    for (int c = 0; l == key->level_count - 1 && c < key->output_count; c++)
        fprintf(p->out, ", v%d", p->outputs[c]);
    fputs(");\n        }\n    }\n", p->out);
}

static void print_neat_test(const printer *p, lc_window_level level)
{
    static const char *const tests[] = {"is_short", "is_small_whole", "is_usual_divisor"};
    int count = 0;
    fputs("    static LC_METHOD bool is_neat(const Inputs &in) {\n        return ", p->out);
    for (int v = level.first; v < level.end; v++)
        for (int bit = 0; bit < LC_COUNT(tests); bit++)
            if (p->notes[v].must_be >> bit & 1)
                fprintf(p->out, "%s%s(lc_float(in.param(%d)))",
                        count++ ? " &\n               " : "", tests[bit], p->code[v].arg[0]);
    fprintf(p->out, "%s;\n    }\n    static constexpr bool has_neat_form = %s;\n",
            count ? "" : "false", count ? "true" : "false");
}

static void print_level(const printer *p, int l)
{
    const lc_level_layout *layout = &p->key->layout.levels[l];
    fputs("\n", p->out);
    for (int i = 0; i < p->key->plane_count; i++)
        if (p->key->planes[i].level == l)
            print_plane(p, i);
    fprintf(p->out, "struct Level%d : Level<", l);
    print_span(p->out, layout->span);
    fprintf(p->out, ", %d, %d", layout->pixels, layout->rows);
    for (int i = 0; i < p->key->plane_count; i++)
        if (p->key->planes[i].level == l)
            fprintf(p->out, ", Plane%d", i);
    fputs("> {\n", p->out);
    if (l == p->key->level_count - 1)
        print_neat_test(p, p->key->levels[l]);
    if (l > 0)
        print_run(p, l);
    fputs("};\n", p->out);
}

bool lc_print_window(FILE *out, const lc_window_key *key, const lc_key_stage *before,
                     const lc_key_stage *after)
{
    lc_value outputs[LC_MAX_CHANNELS];
    lc_value_notes *notes = lc_find_shortcuts(key, after, outputs);
    if (!notes)
        return false;
    printer p = {out, key, lc_key_facts(key), lc_key_code(key), before, notes, outputs};
    fprintf(out, "\n#include \"window/%s.cuh\"\n", key->is_direct ? "far_taps" : "planes");
    for (int l = 0; l < key->level_count; l++)
        print_level(&p, l);
    fputs("\ntypedef List<", out);
    for (int l = 1; l < key->level_count - 1; l++)
        fprintf(out, "%sLevel%d", l > 1 ? ", " : "", l);
    fprintf(out, "> MiddleLevels;\ntypedef Level%d LastLevel;\n", key->level_count - 1);
    free(notes);
    return true;
}
