/* Where a pass finds its pixels and puts them. The host fills these structs and both back ends
 * read them, the GPU as kernel arguments. Every row starts on a 16-byte boundary and is padded to
 * one, except in borrowed memory, which only the CPU reads in place. */
#ifndef LC_KERNELS_LAYOUT_H
#define LC_KERNELS_LAYOUT_H

#include "portable.h"

/* The bytes before and after an image on a GPU that its kernels may read. */
#define LC_SLACK 512

/* Takes (x, y) to (x0 + dx * x, y0 + dy * y), and `jump` rows further where y >= cut: enough for
 * any run of crops, flips and splits, with one stacked row split among them. */
typedef struct {
    int x0, dx, y0, dy, cut, jump;
    int shifted; /* x0 need not be 0. Set by the kind of view, never by its numbers, so that moving
                  * a crop does not change the kernel. */
    int viewed;  /* it need not be the identity; likewise */
} lc_map;

LC_INLINE int lc_map_x(lc_map map, int x)
{
    return map.x0 + map.dx * x;
}

LC_INLINE int lc_map_y(lc_map map, int y)
{
    return map.y0 + map.dy * y + (y >= map.cut ? map.jump : 0);
}

typedef struct {
    unsigned long long address, pitch;
    lc_map map;
    int width; /* of the stored image, in pixels */
} lc_source;

/* The part of an image that a pass fills: its pixel (x, y) goes to column x0 + x of the row at
 * address + y * pitch. Only bytes `begin` to `end` of a row may be written. */
typedef struct {
    unsigned long long address, pitch;
    int width, height;
    int x0, begin, end;
} lc_target;

typedef enum { LC_REPLICATE, LC_MIRROR, LC_WRAP, LC_CONSTANT } lc_border_mode;

/* What lies outside a skeleton's input, which is width x height. */
typedef struct {
    int mode; /* an lc_border_mode */
    int width, height;
    unsigned value[4]; /* LC_CONSTANT: each channel's bits, as an instruction would hold them */
} lc_border;

/* The index in 0..size-1 that stands in for `i`. A constant border gives the nearest. */
LC_INLINE int lc_fold(int mode, int i, int size)
{
    if ((unsigned)i < (unsigned)size)
        return i;
    if (mode == LC_WRAP) {
        i %= size;
        return i < 0 ? i + size : i;
    }
    if (mode == LC_MIRROR && size > 1) {
        int period = 2 * size - 2;
        i = (i < 0 ? -i : i) % period;
        return i < size ? i : period - i;
    }
    return i < 0 ? 0 : size - 1;
}

/* The same with no division, for an `i` that is only a few outside. */
LC_INLINE int lc_fold_near(int mode, int i, int size)
{
    while (__builtin_expect((unsigned)i >= (unsigned)size, 0)) {
        int edge = i < 0 ? 0 : size - 1;
        i = mode == LC_WRAP                 ? i + (i < 0 ? size : -size)
            : mode == LC_MIRROR && size > 1 ? 2 * edge - i
                                            : edge;
    }
    return i;
}

/* How a kernel's threads share out `columns` x `rows` pieces of work: see kernels/cover.cuh. */
typedef struct {
    unsigned long long items;      /* columns x strips, a strip being one block high */
    unsigned long long reciprocal; /* (2^64 - 1) / columns */
    int columns, rows;
} lc_cover;

#endif
