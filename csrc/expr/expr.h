/* Straight-line programs over the instructions of kernels/math/arith.h: what happens to one pixel.
 * Each instruction makes one value, which is named by the instruction's index. The instructions are
 * compiled into the kernel. The user's numbers are kept apart as parameters, so changing one needs
 * no new kernel. */
#ifndef LC_EXPR_EXPR_H
#define LC_EXPR_EXPR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/shape.h"
#include "math/arith.h"

/* The longest program. Compile time grows faster than length, so longer chains are cut. */
#define LC_MAX_CODE 512
/* More than LC_MAX_CHANNELS, because a stage may make several images' pixels at once. */
#define LC_MAX_OUTPUTS 16

#define LC_OPCODE(NAME, ...) LC_##NAME,
typedef enum {
    LC_INPUT,  /* channel arg[1] of input arg[0] */
    LC_LOOKUP, /* input arg[1] is a lookup table: channel arg[2] of its entry at the value arg[0] */
    LC_CURVE,  /* curve number arg[1] at the value arg[0]: see expr/curves.h */
    LC_SKELETON_RESULT, /* channel arg[1] of what the skeleton before this stage gives */
    LC_PARAM,           /* parameter arg[0] */
    LC_CONST,           /* the bits arg[1] << 16 | arg[0] */
    LC_X,               /* the pixel's coordinates; in a pass, through the map of load arg[0] */
    LC_Y,
    LC_INSTRUCTIONS(LC_OPCODE, LC_OPCODE, LC_OPCODE) LC_OPCODE_COUNT
} lc_opcode;
#undef LC_OPCODE

typedef uint16_t lc_value;

typedef struct {
    uint8_t opcode;
    bool is_int; /* else its value is a float */
    uint16_t arg[3];
} lc_instruction;

typedef struct {
    const char *function; /* in kernels/math/arith.h; NULL for the opcodes listed above */
    int arity;            /* how many of the first args are values */
    bool is_int, takes_int[3];
} lc_opcode_info;

extern const lc_opcode_info lc_opcodes[LC_OPCODE_COUNT];

typedef struct {
    int count, param_count, output_count;
    lc_instruction *code;
    uint32_t *params;
    lc_value outputs[LC_MAX_OUTPUTS];
} lc_expr;

/* Room in which to write a program. It points into itself, so it must not be copied. */
typedef struct {
    lc_expr expr;
    lc_instruction code[LC_MAX_CODE];
    uint32_t params[LC_MAX_CODE];
} lc_draft;

lc_expr *lc_draft_begin(lc_draft *draft);

/* These add to a draft's program. */
lc_value lc_append(lc_expr *expr, lc_instruction instruction);
lc_value lc_param_bits(lc_expr *expr, uint32_t bits, bool is_int);
void lc_add_output(lc_expr *expr, lc_value value);

/* An instruction of kernels/math/arith.h. An int given where it takes a float is converted. */
lc_value lc_emit3(lc_expr *expr, lc_opcode opcode, lc_value a, lc_value b, lc_value c);
lc_value lc_emit2(lc_expr *expr, lc_opcode opcode, lc_value a, lc_value b);
lc_value lc_emit1(lc_expr *expr, lc_opcode opcode, lc_value a);
lc_value lc_as_float(lc_expr *expr, lc_value value);

/* Channel c of input number `input`, which has this shape. A one-channel image gives its only
 * channel for any c. */
lc_value lc_emit_input(lc_expr *expr, int input, lc_shape shape, int c);
/* A value rounded and saturated to `type`. */
lc_value lc_emit_rounded(lc_expr *expr, lc_value value, lc_type type);
/* Converts a sample from type `from` to type `to`. This needs no instruction if the value is
 * already valid there, as from u8 to u16. */
lc_value lc_emit_cast(lc_expr *expr, lc_value sample, lc_type from, lc_type to);

/* A number that may change without a new kernel. */
lc_value lc_param(lc_expr *expr, double value);
lc_value lc_int_param(lc_expr *expr, int32_t value);
/* A number that is part of an operation's definition, and is compiled in. */
lc_value lc_const(lc_expr *expr, float value);
lc_value lc_int_const(lc_expr *expr, int32_t value);

static inline bool lc_is_int(const lc_expr *expr, lc_value value)
{
    return expr->code[value].is_int;
}

/* Whether an instruction has one value for all pixels. */
static inline bool lc_is_uniform(lc_instruction instruction)
{
    return instruction.opcode == LC_PARAM || instruction.opcode == LC_CONST;
}

/* Whether an opcode is a look-up in an image, or a function of dozens of instructions. */
bool lc_is_slow(lc_opcode opcode);

static inline lc_instruction lc_const_instruction(uint32_t bits, bool is_int)
{
    return (lc_instruction){LC_CONST, is_int, {bits & 0xffff, bits >> 16}};
}

static inline uint32_t lc_const_bits(lc_instruction instruction)
{
    return (uint32_t)instruction.arg[1] << 16 | instruction.arg[0];
}

/* The value of an instruction that lc_is_uniform. */
static inline uint32_t lc_uniform_bits(const lc_expr *expr, lc_instruction instruction)
{
    return instruction.opcode == LC_PARAM ? expr->params[instruction.arg[0]]
                                          : lc_const_bits(instruction);
}

/* Drops the instructions and parameters that no output needs. */
void lc_expr_prune(lc_expr *expr);

/* A copy whose code and parameters lie in `storage`: lc_expr_size bytes, aligned for uint32_t. */
lc_expr lc_expr_copy(const lc_expr *expr, void *storage);
size_t lc_expr_size(const lc_expr *expr);

#endif
