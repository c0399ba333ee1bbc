/* A signature is how a function describes itself. Its argument checks and their messages, the Lua
 * methods, `lucida ops`, the reference page and the editor's stubs are all made from that. */
#ifndef LC_OPS_SIGNATURE_H
#define LC_OPS_SIGNATURE_H

#include <stdbool.h>

#define LC_MAX_PARAMS 6
#define LC_MAX_OPTIONS 14

/* The bits of a parameter's `accepts`: first the kinds of value, of which it may accept several,
 * and then modifiers. */
enum {
    LC_IMAGE = 1 << 0,
    LC_WHOLE = 1 << 1, /* a whole number; with LC_LIST, the list's entries must be whole too */
    LC_NUMBER = 1 << 2,
    LC_LIST = 1 << 3,   /* of numbers */
    LC_ROWS = 1 << 4,   /* a matrix: a list of lists of numbers, all of one length */
    LC_CHOICE = 1 << 5, /* one of the strings in `choices` */
    LC_BOOLEAN = 1 << 6,
    LC_TEXT = 1 << 7,  /* a string with no zero byte */
    LC_BYTES = 1 << 8, /* any string */
    LC_FUNCTION = 1 << 9,
    LC_TABLE = 1 << 10, /* any table, which the function reads for itself */

    LC_MANY = 1 << 11,     /* a list of values, each of a kind that the other bits allow */
    LC_REST = 1 << 12,     /* like LC_MANY, but the values may also be the remaining arguments */
    LC_ANY_REAL = 1 << 13, /* numbers may be infinite or NaN */
    LC_POSITIVE = 1 << 14, /* numbers must be above 0 */

    LC_ANY = 1 << 15, /* anything but nil, which the function reads for itself */

    LC_COLOUR = 1 << 16,    /* a string such as "#f80": see ops/colours.h */
    LC_UNBOUNDED = 1 << 17, /* a number may also be math.huge, whatever its range */
    LC_OR_MANY = 1 << 18,   /* one value, or else a list of them as for LC_MANY */

    LC_PER_CHANNEL = LC_NUMBER | LC_LIST, /* one number for all channels, or one for each */
    LC_PIXEL = LC_PER_CHANNEL | LC_COLOUR,
    LC_OPERAND = LC_IMAGE | LC_PIXEL | LC_ANY_REAL,
};

typedef struct {
    const char *name;
    int accepts;
    const char *doc;
    bool optional;              /* may be left out; an option always may */
    double preset;              /* the default: a number, a choice's index, or 0 or 1 */
    double min, max;            /* the range of its numbers; there is none unless min < max */
    const char *const *choices; /* ends with NULL */
} lc_parameter;

/* The powers that a function may need, to reach beyond images. `lc.restrict` has an option to
 * forbid each. */
enum { LC_POWER_FILES, LC_POWER_POINTERS, LC_POWER_SETTINGS, LC_POWER_COMPILER, LC_POWER_COUNT };

/* The bits of a signature's `needs`. */
enum {
    LC_NEEDS_FILES = 1 << LC_POWER_FILES,
    LC_NEEDS_POINTERS = 1 << LC_POWER_POINTERS,
    LC_NEEDS_SETTINGS = 1 << LC_POWER_SETTINGS,
    LC_NEEDS_COMPILER = 1 << LC_POWER_COMPILER, /* to compile CUDA that a script wrote */
    /* A script's CUDA can #include any file and read any address, so it needs those powers too. */
    LC_NEEDS_KERNELS = LC_NEEDS_COMPILER | LC_NEEDS_FILES | LC_NEEDS_POINTERS,
    /* For changing how the process handles signals, which any restriction at all forbids. */
    LC_NEEDS_PROCESS = LC_NEEDS_KERNELS | LC_NEEDS_SETTINGS,
};

/* `params` and `options` each end at the first entry without a name. Declare an option as `[NAME] =
 * {...}` and read it as `call->opt[NAME]`, so that the two cannot disagree. A function whose first
 * parameter accepts an image is also a method of images. */
typedef struct {
    const char *name, *alias;
    const char *metamethod; /* the operator that calls it, if any */
    const char *doc;
    const char *returns; /* LuaLS types, separated by commas; "" for none, NULL for one image */
    int needs;           /* LC_NEEDS_ bits */
    lc_parameter params[LC_MAX_PARAMS + 1];
    lc_parameter options[LC_MAX_OPTIONS + 1];
} lc_signature;

#endif
