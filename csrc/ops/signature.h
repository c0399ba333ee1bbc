/* How a function describes itself. Argument checks and their messages, the Lua methods, `lucida
 * ops`, the reference page and the editor's stubs all come from this. */
#ifndef LC_OPS_SIGNATURE_H
#define LC_OPS_SIGNATURE_H

#include <stdbool.h>

#define LC_MAX_PARAMS 6
#define LC_MAX_OPTIONS 8

/* What a parameter accepts is any of these, joined by |. */
enum {
    LC_IMAGE = 1 << 0,
    LC_WHOLE = 1 << 1, /* a whole number; with LC_LIST, whole numbers */
    LC_NUMBER = 1 << 2,
    LC_LIST = 1 << 3, /* of numbers */
    LC_ROWS = 1 << 4, /* a list of lists of numbers, all as long */
    LC_CHOICE = 1 << 5,
    LC_BOOLEAN = 1 << 6,
    LC_TEXT = 1 << 7,  /* a string with no zero byte */
    LC_BYTES = 1 << 8, /* any string */
    LC_FUNCTION = 1 << 9,
    LC_TABLE = 1 << 10, /* any table, which the function reads for itself */

    LC_MANY = 1 << 11,     /* a list of what the other bits say */
    LC_REST = 1 << 12,     /* likewise, but it may also be given as all the remaining arguments */
    LC_ANY_REAL = 1 << 13, /* numbers may be infinite or NaN */
    LC_POSITIVE = 1 << 14, /* numbers must be above 0 */

    LC_ANY = 1 << 15, /* anything but nil, which the function reads for itself */

    LC_PIXEL = LC_NUMBER | LC_LIST,
    LC_OPERAND = LC_IMAGE | LC_PIXEL | LC_ANY_REAL,
};

typedef struct {
    const char *name;
    int accepts;
    const char *doc;
    bool optional;              /* as options always are */
    double preset;              /* the number, choice or truth that it has if left out */
    double min, max;            /* of its numbers, if min < max */
    const char *const *choices; /* ends with NULL */
} lc_parameter;

/* What a function can reach beyond images, in the order of the options of `restrict`. */
enum {
    LC_NEEDS_FILES = 1 << 0,
    LC_NEEDS_POINTERS = 1 << 1,
    LC_NEEDS_SETTINGS = 1 << 2,
    LC_NEEDS_SOURCE = 1 << 3,
    /* A script's CUDA can #include any file, and read any address. */
    LC_NEEDS_KERNELS = LC_NEEDS_SOURCE | LC_NEEDS_FILES | LC_NEEDS_POINTERS,
    /* Its signals are for no restricted state to handle. */
    LC_NEEDS_PROCESS = LC_NEEDS_KERNELS | LC_NEEDS_SETTINGS,
};

/* Both lists end at the first entry without a name. A function whose first parameter accepts an
 * image is a method too. */
typedef struct {
    const char *name, *alias;
    const char *metamethod; /* the operator that calls it, if any */
    const char *doc;
    const char *returns; /* LuaLS types with commas between; "" for nothing, NULL for one image */
    int needs;           /* LC_NEEDS_ bits */
    lc_parameter params[LC_MAX_PARAMS + 1];
    lc_parameter options[LC_MAX_OPTIONS + 1];
} lc_signature;

#endif
