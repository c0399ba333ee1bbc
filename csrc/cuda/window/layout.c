#include "cuda/window/layout.h"

#include "cuda/card.h"
#include "cuda/cost.h"

enum {
    /* The instructions of a patch: NVRTC takes about a second for them. A level of up to SHORT has
     * more, since its pixels share much of their work, and its loop's cost would show. */
    MOST_UNROLLED = 1400,
    MOST_UNROLLED_IF_SHORT = 2400,
    SHORT = 128,
    MOST_ROWS = 8,
    /* What a patch may keep in registers, and how many more a thread needs. */
    MOST_HELD = 104,
    OTHER_REGISTERS = 24,
    /* With these, an SM holds five blocks or three. */
    FEW_REGISTERS = 96,
    MANY_REGISTERS = 168,
    MOST_LOADED = 40, /* the registers for a batch of loads */
    /* With so many instructions a pixel, a halo's loads do not count, and small tiles spread a
     * small image over more of the card. */
    HEAVY = 256,
};

/* What a pixel of a level takes. */
typedef struct {
    int instructions;
    int values, samples; /* the most computed values, and the most taps, that are alive at once */
    lc_span taps[LC_WINDOW_PLANES];
} level_cost;

static bool is_empty(lc_span span)
{
    return span.left == span.right;
}

static lc_span unite(lc_span a, lc_span b)
{
    if (is_empty(a))
        return b;
    return (lc_span){LC_MIN(a.left, b.left), LC_MIN(a.top, b.top), LC_MAX(a.right, b.right),
                     LC_MAX(a.bottom, b.bottom)};
}

void lc_find_taps(const lc_instruction *code, lc_window_level level, lc_span taps[LC_WINDOW_PLANES])
{
    memset(taps, 0, LC_WINDOW_PLANES * sizeof *taps);
    for (const lc_instruction *tap = code + level.first; tap < code + level.end; tap++) {
        if (tap->opcode != LC_INPUT)
            continue;
        int16_t dx = (int16_t)tap->arg[1], dy = (int16_t)tap->arg[2];
        taps[tap->arg[0]] = unite(taps[tap->arg[0]], (lc_span){dx, dy, dx + 1, dy + 1});
    }
}

/* As unrolled: a long function is a call. */
static int instruction_size(lc_opcode opcode)
{
    switch (opcode) {
    case LC_INPUT: return 0;
    case LC_CURVE: return 2;
    case LC_DIV:
    case LC_SQRT: return 8;
    default: return lc_is_slow(opcode) ? 6 : 1;
    }
}

/* Goes backwards, so a value comes alive at its last use. */
static void measure_level(const lc_window_program *program, lc_window_level level, level_cost *cost)
{
    uint8_t seen[(UINT16_MAX + 1) / 8];
    memset(seen, 0, level.end / 8 + 1);
    int alive[2] = {0}; /* computed values, and taps */
    *cost = (level_cost){0};
    for (int v = level.end - 1; v >= level.first; v--) {
        lc_instruction instruction = program->code[v];
        if (program->facts[v].is_uniform)
            continue;
        cost->instructions += instruction_size(instruction.opcode);
        alive[instruction.opcode == LC_INPUT] -= seen[v / 8] >> v % 8 & 1;
        for (int k = 0; k < lc_opcodes[instruction.opcode].arity; k++) {
            lc_value used = instruction.arg[k];
            if (program->facts[used].is_uniform || seen[used / 8] >> used % 8 & 1)
                continue;
            seen[used / 8] |= 1 << used % 8;
            alive[program->code[used].opcode == LC_INPUT]++;
        }
        cost->values = LC_MAX(cost->values, alive[0]);
        cost->samples = LC_MAX(cost->samples, alive[1]);
    }
    if (!program->is_direct)
        lc_find_taps(program->code, level, cost->taps);
}

/* The registers that a patch holds. Neighbouring pixels share most of their taps. With several
 * rows, all of a window's rows but one are kept for the next. */
static int held_by(const level_cost *cost, int pixels, int rows)
{
    int kept = 0;
    for (int p = 0; rows > 1 && p < LC_WINDOW_PLANES; p++) {
        lc_span taps = cost->taps[p];
        if (!is_empty(taps))
            kept += (taps.bottom - taps.top - 1) * (pixels + taps.right - taps.left - 1);
    }
    return pixels * cost->values + LC_MAX(kept + pixels, cost->samples * (pixels + 2) / 3);
}

static bool can_unroll(const level_cost *cost, int pixels, int rows)
{
    int most = cost->instructions <= SHORT ? MOST_UNROLLED_IF_SHORT : MOST_UNROLLED;
    return cost->instructions * pixels * rows <= most && held_by(cost, pixels, rows) <= MOST_HELD;
}

static int choose_pixels(const level_cost *cost, int most)
{
    while (most > 1 && !can_unroll(cost, most, most > 4 ? 4 : 1))
        most /= 2;
    return most;
}

/* The rows of a patch with which a block is soonest done with a span. A patch costs about one row
 * more than it has. If `exactly`, patches must not overhang. */
static int choose_rows(const level_cost *cost, lc_span span, int pixels, int threads, bool exactly)
{
    int columns = LC_DIV_UP(span.right - span.left, pixels), height = span.bottom - span.top;
    int best = 1, least = INT32_MAX;
    for (int rows = 1; rows <= MOST_ROWS && (rows == 1 || can_unroll(cost, pixels, rows)); rows++) {
        int time = LC_DIV_UP(columns * LC_DIV_UP(height, rows), threads) * (rows + 1);
        if (time < least && !(exactly && height % rows))
            best = rows, least = time;
    }
    return best;
}

static int round_down(int value, int origin, int step)
{
    return value - ((value - origin) % step + step) % step;
}

/* The whole patches that cover `span`, where one starts at (x, y). */
static lc_span cover(lc_span span, int x, int y, int pixels, int rows)
{
    return (lc_span){round_down(span.left, x, pixels), round_down(span.top, y, rows),
                     round_down(span.right + pixels - 1, x, pixels),
                     round_down(span.bottom + rows - 1, y, rows)};
}

typedef struct {
    const lc_window_program *program;
    const lc_stage *before;
    bool is_verbatim;
    int loaded_size; /* of a sample in the planes of level 0 */
    level_cost costs[1 + LC_WINDOW_LEVELS];
} problem;

static void lay_out_loads(const problem *p, int threads, lc_level_layout *level)
{
    level->pixels = p->is_verbatim ? 16 / p->loaded_size : 4;
    level->span = cover(level->span, 0, 0, level->pixels, 1);
    int columns = (level->span.right - level->span.left) / level->pixels;
    int turns = LC_DIV_UP(level->span.bottom - level->span.top, threads / columns);
    int registers = lc_load_registers(p->before, level->pixels);
    int instructions = p->is_verbatim ? 0 : 4 * lc_cost_of(p->before).instructions;
    int most = LC_MIN(MOST_LOADED / LC_MAX(registers, 4), MOST_UNROLLED / 2 / (instructions + 1));
    level->rows = LC_DIV_UP(turns, LC_DIV_UP(turns, LC_MAX(most, 1)));
}

/* Works back from the tile. A level fills whole patches, and all that those tap is filled too: a
 * sample that was left unset could take a look-up outside its table. */
static void lay_out_spans(const problem *p, lc_span tile, int pixels, lc_window_layout *layout)
{
    const lc_window_program *program = p->program;
    int last = program->level_count - 1;
    layout->levels[last].span = tile;
    for (int i = 0; i < program->plane_count; i++) {
        int x = program->planes[i].reach_x, y = program->planes[i].reach_y;
        layout->planes[i].span = (lc_span){-x, -y, tile.right + x, tile.bottom + y};
    }
    for (int l = last; l >= 0; l--) {
        lc_level_layout *level = &layout->levels[l];
        const level_cost *cost = &p->costs[l];
        level->span = tile;
        for (int i = 0; i < program->plane_count; i++)
            if (program->planes[i].level == l)
                level->span = unite(level->span, layout->planes[i].span);
        if (l == 0) {
            lay_out_loads(p, layout->threads, level);
        } else {
            level->pixels = l == last ? pixels : choose_pixels(cost, 4);
            level->rows = choose_rows(cost, level->span, level->pixels, layout->threads, l == last);
            level->span =
                cover(level->span, level->span.left, level->span.top, level->pixels, level->rows);
        }
        lc_span made = level->span;
        for (int i = 0; i < program->plane_count; i++) {
            lc_span *span = &layout->planes[i].span, taps = cost->taps[i];
            if (program->planes[i].level == l)
                *span = cover(*span, made.left, made.top, level->pixels, l ? level->rows : 1);
            else if (!is_empty(taps))
                *span = unite(*span, (lc_span){made.left + taps.left, made.top + taps.top,
                                               made.right + taps.right - 1,
                                               made.bottom + taps.bottom - 1});
        }
    }
}

static void place_planes(const problem *p, lc_window_layout *layout)
{
    layout->bytes = 4 * layout->table_words;
    for (int i = 0; i < p->program->plane_count; i++) {
        lc_plane_layout *plane = &layout->planes[i];
        int size = p->program->planes[i].level == 0 ? p->loaded_size : 4;
        plane->offset = layout->bytes;
        plane->pitch = LC_DIV_UP((plane->span.right - plane->span.left) * size, 16) * 16;
        layout->bytes += plane->pitch * (plane->span.bottom - plane->span.top);
    }
}

/* One of a few sizes, so that a table which grows a little needs no new kernel. */
static int room_for_table(int words)
{
    static const int sizes[] = {0, 1 << 10, 4 << 10, 10 << 10};
    for (int i = 0; i < LC_COUNT(sizes); i++)
        if (words <= sizes[i])
            return sizes[i];
    return 0;
}

/* Takes the largest tile that fits in the shared memory that all cards have. The smallest always
 * does, without the table: see LC_WINDOW_TILE_BYTES. */
static void choose_tile(const problem *p, int pixels, lc_window_layout *layout)
{
    static const int16_t tiles[][2] = {{256, 32}, {128, 32}, {64, 32}, {64, 16},
                                       {32, 16},  {32, 8},   {16, 4},  {16, 1}};
    enum { SMALL = 3, SMALLEST_WITH_TABLE = 4 };
    bool is_heavy = p->program->level_count == 2 && p->costs[1].instructions >= HEAVY;
    for (int t = pixels > 4 ? 0 : is_heavy ? SMALL : 1; t < LC_COUNT(tiles); t++) {
        layout->table_words =
            t <= SMALLEST_WITH_TABLE ? room_for_table(p->program->table_words) : 0;
        lay_out_spans(p, (lc_span){0, 0, tiles[t][0], tiles[t][1]}, pixels, layout);
        place_planes(p, layout);
        if (layout->bytes <= LC_STATIC_SHARED)
            return;
    }
}

void lc_window_lay_out(const lc_pass *pass, lc_window_layout *layout)
{
    problem p = {lc_pass_window(pass), lc_pass_before(pass)};
    p.is_verbatim = lc_stage_is_verbatim(p.before);
    p.loaded_size = p.is_verbatim ? lc_types[p.before->type].size : 4;
    int last = p.program->level_count - 1;
    for (int l = 1; l <= last; l++)
        measure_level(p.program, p.program->levels[l], &p.costs[l]);
    level_cost *cost = &p.costs[last];
    if (!lc_stage_is_verbatim(&pass->after)) {
        cost->instructions += lc_cost_of(&pass->after).instructions;
        cost->values += lc_load_registers(&pass->after, 4) / 4;
    }
    cost->values += pass->after.expr.output_count - 1;
    if (p.program->is_direct) {
        /* Each pixel loads its own samples, and finds its own border. */
        cost->instructions += p.program->offset_count * 32;
        cost->values += cost->samples;
    }

    /* Lanes that read over 16 bytes apart would meet in the banks of shared memory. */
    bool is_narrow = last == 1 && p.loaded_size < 4 && !p.program->is_direct;
    *layout = (lc_window_layout){.threads = 128};
    int pixels = choose_pixels(cost, is_narrow && lc_stored_bytes(pass) <= 3 ? 8 : 4);
    if (p.program->is_direct)
        layout->levels[last] = (lc_level_layout){.pixels = pixels, .rows = 1};
    else
        choose_tile(&p, pixels, layout);
    for (int l = 1; l <= last; l++) {
        int held = held_by(&p.costs[l], layout->levels[l].pixels, layout->levels[l].rows);
        /* The compiler can order several rows' work so that less is alive. */
        held -= layout->levels[l].rows > 1 ? held / 4 : 0;
        layout->registers = LC_MAX(layout->registers, held + OTHER_REGISTERS);
    }
    int loaded = layout->levels[0].rows * lc_load_registers(p.before, layout->levels[0].pixels);
    layout->loads_ahead = loaded > 0 && loaded <= MOST_LOADED && cost->instructions < HEAVY;
    /* The estimate is rough, and too low for several levels, whose addresses all stay alive. A
     * spill costs more than the warps that are given up to avoid it. */
    int needed = layout->registers + (layout->loads_ahead ? loaded : 0);
    layout->registers = last == 1 && needed <= FEW_REGISTERS ? FEW_REGISTERS : MANY_REGISTERS;
}
