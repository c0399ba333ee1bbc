/* A window program: what a pass does with many shifts of its images (`at`) and the arithmetic
 * around them. It is the `params` of a task of lc_skeleton_window.
 *
 *     `before` stage -> planes -> level 1 -> more planes -> level 2 ... -> `after` stage
 *
 * A plane is one channel of an image that is read at offsets. Level 0 is the step's `before` stage,
 * an ordinary one except that it has up to LC_MAX_OUTPUTS outputs. If those differ in type, the
 * stage's type is f32, and an output that is an int must keep its bits. Each later level is a
 * straight-line program that taps the planes of earlier ones. The last makes the result, which is
 * already rounded to the task's type.
 *
 * All planes have the size of the step's input (lc_step_args.border has it, and means nothing else
 * here), and result pixel (x, y) is centred on their (x + lc_shift_x, y + lc_shift_y). Outside that
 * size a plane is *not* what its level would compute there: it follows its own border rule.
 *
 * The instructions are those of expr/expr.h, with these meanings for the special ones:
 *
 *     LC_INPUT   a tap: plane arg[0], at lc_tap_offset from the pixel
 *     LC_CURVE   word number (int)params[arg[1]] + v of the step's table, where v is the value
 *                arg[0]: a whole float or an int, which may be negative. The host fills the table
 *     LC_LOOKUP  as in a stage; arg[1] is one of the `before` stage's loads
 *     LC_PARAM, LC_CONST   as in a stage
 *     LC_X, LC_Y   the pixel's coordinates in the whole image; only in a plan for a GPU
 *
 * LC_SKELETON_RESULT never occurs. A value is named by its index in the whole of
 * `code`, and is used only in its own level. The order keeps few values alive, if taps and uniform
 * values are not counted: each of those occurs once in a level, just before its first use. */
#ifndef LC_WINDOW_PROGRAM_H
#define LC_WINDOW_PROGRAM_H

#include "expr/facts.h"
#include "plan/pass.h"

#define LC_WINDOW_LEVELS 4 /* after level 0 */
#define LC_WINDOW_PLANES 40
/* Unless a program is direct, no plane reaches further than this, and all its planes together, at 4
 * bytes a sample, take at most LC_WINDOW_TILE_BYTES for a tile of the result of this size. */
#define LC_WINDOW_REACH 32
#define LC_WINDOW_TILE_WIDTH 32
#define LC_WINDOW_TILE_HEIGHT 8
#define LC_WINDOW_TILE_BYTES (44 << 10)
/* The most offsets in a direct program. */
#define LC_WINDOW_OFFSETS 64

/* There is no padding, so planes can be part of a key. */
typedef struct {
    uint8_t level; /* that makes it */
    /* An lc_border_mode. Only planes of level 0 have LC_WRAP, so a later plane's pixels outside the
     * image are constants, or copies of pixels within its reach of the same tile. One value that is
     * read with two borders is two planes. */
    uint8_t border;
    uint16_t constant; /* for LC_CONSTANT: the parameter that holds its bits */
    lc_value value;    /* in `code`; for level 0, the number of an output of `before` */
    uint16_t is_int;
    /* A tile of the result needs this many more of its columns and rows on each side. Both are 0 in
     * a direct program. */
    uint16_t reach_x, reach_y;
    lc_facts facts; /* of its samples, its border included */
} lc_window_plane;

typedef struct {
    int first, end;       /* its instructions; `end` is exclusive */
    int reach_x, reach_y; /* the greatest of its planes'; 0 for the last level */
} lc_window_level;

typedef struct {
    int dx, dy;
} lc_offset;

typedef struct {
    int count;
    lc_instruction *code;
    lc_facts *facts; /* of each value */

    int level_count; /* with level 0, which has no instructions; so at least 2 */
    lc_window_level levels[1 + LC_WINDOW_LEVELS];
    int plane_count;
    lc_window_plane planes[LC_WINDOW_PLANES]; /* in the order of their levels */
    int output_count;
    lc_value outputs[LC_MAX_CHANNELS]; /* values of the last level */

    /* A direct program's taps are too far apart for a tile. It has one level after level 0, and
     * runs `before` anew for each offset and border. Its offsets are not compiled in. */
    bool is_direct;
    /* The parameters would not fit in a kernel's 4 KB of arguments beside the stages, the offsets
     * and 512 more bytes, so they are also the first words of the step's table. */
    bool has_params_in_table;

    /* The rest may change without a new kernel. */
    int param_count;
    uint32_t *params;
    int offset_count;
    lc_offset *offsets; /* of a direct program; each is within LC_MAX_SIDE */
    int table_words;    /* in the step's table; if 0, there is none */
} lc_window_program;

/* Adds a value to a program that has room for it. */
static inline lc_value lc_window_append(lc_window_program *program, lc_instruction instruction,
                                        lc_facts facts)
{
    program->code[program->count] = instruction;
    program->facts[program->count] = facts;
    return program->count++;
}

/* A tap's arg[1] and arg[2] are its dx and dy; but in a direct program, arg[1] is the number of its
 * offset. */
static inline lc_offset lc_tap_offset(const lc_window_program *program, lc_instruction tap)
{
    return program->is_direct ? program->offsets[tap.arg[1]]
                              : (lc_offset){(int16_t)tap.arg[1], (int16_t)tap.arg[2]};
}

/* Of a pass whose skeleton is lc_skeleton_window, which has only that step. */
static inline const lc_window_program *lc_pass_window(const lc_pass *pass)
{
    return lc_pass_params(pass);
}

/* How the skeleton runs on each back end: see skeletons/window. */
extern const struct lc_cuda_skeleton lc_window_cuda;
extern const struct lc_cpu_skeleton lc_window_cpu;

#endif
